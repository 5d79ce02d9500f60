"""The listings that other tools read: the discovery index and llms.txt."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from skillpress.base.digests import sha256_hex
from skillpress.base.text import one_line
from skillpress.formats import layout
from skillpress.formats.document import encode
from skillpress.formats.record import SkillRecord
from skillpress.settings.catalog import CatalogSettings
from skillpress.skill.fields import DESCRIPTION_LENGTH, NAME_LENGTH
from skillpress.skill.package import SKILL_MD

_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


def discovery_names(records: Sequence[SkillRecord]) -> dict[str, str]:
    """By id, a name for each usable skill that is unique and that the `skills` client accepts."""
    uses = Counter(record.name for record in records)
    wanted = {it.id: it.name if uses[it.name] == 1 else it.id.replace("/", "-") for it in records}
    uses = Counter(wanted.values())
    names = {}
    for record in records:
        name = wanted[record.id]
        owns_it = uses[name] == 1 or record.id == name
        if not (owns_it and name.isascii() and len(name) <= NAME_LENGTH):
            stem = re.sub("[^a-z0-9]+", "-", name)[: NAME_LENGTH - 9].strip("-") or "skill"
            name = f"{stem}-{sha256_hex(record.id.encode())[:8]}"
        names[record.id] = name
    return names


def discovery_index(records: Sequence[SkillRecord]) -> bytes:
    names = discovery_names(records)
    entries = [
        {
            "name": names[record.id],
            "type": "archive",
            "description": _within_limit(record.description),
            "url": f"../../{record.archive.path}",
            "digest": record.archive.digest,
        }
        for record in records
        if record.archive
    ]
    return encode({"$schema": _SCHEMA, "skills": entries})


def _within_limit(description: str) -> str:
    """The client drops an entry whose description is too long in UTF-16 units."""
    units = description.encode("utf-16-le")
    if len(units) <= 2 * DESCRIPTION_LENGTH:
        return description
    return units[: 2 * DESCRIPTION_LENGTH - 2].decode("utf-16-le", errors="ignore") + "…"


def llms_txt(records: Sequence[SkillRecord], settings: CatalogSettings) -> bytes:
    base = settings.url.rstrip("/") + "/" if settings.url else ""
    lines = [
        f"# {_plain(settings.title)}",
        "",
        f"> A catalog of {len(records):,} Agent Skills. Descriptions are their authors' words.",
        "",
        "## Indexes",
        "",
        f"- [Catalog]({base}{layout.ROOT_DOCUMENT}): every skill's record, by digest",
        f"- [Discovery index]({base}{layout.DISCOVERY_INDEX}): every skill's archive",
        "",
        "## Skills",
        "",
    ]
    for record in records:
        entry = next(file for file in record.files if file.path == SKILL_MD)
        path = layout.record_path(record.id) if settings.lean else layout.file_path(entry)
        flag = "Deprecated. " if record.lifecycle == "deprecated" else ""
        lines.append(f"- [{record.id}]({base}{quote(path)}): {flag}{_plain(record.description)}")
    return "\n".join([*lines, ""]).encode()


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>])", r"\\\1", one_line(text, DESCRIPTION_LENGTH))
