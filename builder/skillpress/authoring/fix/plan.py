"""Which files `check --fix` would rewrite, and how."""

import difflib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from skillpress.authoring.fix.repairs import repaired
from skillpress.authoring.fix.yaml_edits import Edit, apply
from skillpress.base.errors import UsageError
from skillpress.base.text import visible
from skillpress.catalog.survey import Survey
from skillpress.formats.record import SkillRecord
from skillpress.gates import capability
from skillpress.gates.secrets import redact
from skillpress.skill.file import File
from skillpress.skill.package import SIGNATURE_FILE, Skill
from skillpress.skill.references import Reference, folded, references
from skillpress.source.tree import join


@dataclass(frozen=True)
class Rewrite:
    path: str
    before: bytes
    after: bytes

    def diff(self) -> Iterator[str]:
        old, new = (redact(it.decode()).removesuffix("\n") for it in (self.before, self.after))
        names = f"a/{self.path}", f"b/{self.path}"
        for line in difflib.unified_diff(old.split("\n"), new.split("\n"), *names, lineterm=""):
            yield visible(line.removesuffix("\r"))


@dataclass
class Plan:
    rewrites: dict[str, Rewrite] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def plan_fixes(survey: Survey) -> Plan:
    if survey.source.kind == "commit":
        raise UsageError("--fix edits files, so it needs a working tree and no --ref")
    signed = {
        real: path
        for path, location in survey.locations.items()
        if SIGNATURE_FILE in location.files
        for real in location.files.values()
    }
    plan = Plan()
    for record in survey.records:
        rewrites = list(_rewrites(survey, record)) if record.findings else []
        if signer := next((signed[it.path] for it in rewrites if it.path in signed), None):
            whose = "it" if signer == record.path else f"{signer}, which ships its files,"
            plan.notices.append(
                f"Left {record.path} alone: {whose} is signed, and any edit breaks the signature. "
                f"Delete {SIGNATURE_FILE}, fix, then sign again."
            )
        else:
            # A nested skill comes after its parent, and knows its own files better.
            plan.rewrites |= {rewrite.path: rewrite for rewrite in rewrites}
    return plan


def _rewrites(survey: Survey, record: SkillRecord) -> Iterator[Rewrite]:
    root, location = survey.source.root, survey.locations[record.path]
    stored = survey.load(record)
    # Git may store other line ends than the disk has, and the disk's must stay.
    on_disk = {
        name: File(name, data, file.mode)
        for name, file in stored.files.items()
        if file.is_markdown and (data := _plain_text(root, stored.repository_path(name)))
    }
    skill = replace(stored, files=stored.files | on_disk, _analyses={})
    skill.files |= {file.path: file for file in _with_links_mended(skill) if file.path in on_disk}
    skill = replace(skill, _analyses={})
    if skill.entry_name in on_disk:
        wanted = any(it.rule == capability.UNDECLARED for it in record.findings)
        manifest = capability.manifest_fields if wanted else lambda _: {}
        skill = repaired(skill, manifest, survey.policy.settings.gates.profile)
    for name, file in on_disk.items():
        if skill.files[name].data != file.data:
            # A copy that stopped matching would become a second skill with the same id.
            for folder in (location.path, *location.mirrors):
                if _plain_text(root, join(folder, name)) == file.data:
                    yield Rewrite(join(folder, name), file.data, skill.files[name].data)


def _plain_text(root: Path, path: str) -> bytes | None:
    """A UTF-8 file that no symlink leads to."""
    file = root / path
    if file.resolve() != file or not file.is_file():
        return None
    data = file.read_bytes()
    return data if data.decode(errors="ignore").encode() == data else None


def _with_links_mended(skill: Skill) -> Iterator[File]:
    edits: dict[File, set[Edit]] = {}
    for reference in references(skill):
        twins = sum(folded(path) == folded(reference.path) for path in skill.files) > 1
        if reference.state == "wrong-case" and not twins and (edit := _link_edit(reference)):
            edits.setdefault(reference.file, set()).add(edit)
    for file, changes in edits.items():
        mark = file.data[: len(file.data) - len(file.text.encode())]
        yield File(file.path, mark + apply(file.text, list(changes)).encode(), file.mode)


def _link_edit(reference: Reference) -> Edit | None:
    text, link = reference.file.text, reference.link
    written = re.split("[#?]", link.target, maxsplit=1)[0]
    right = posixpath.relpath("/" + reference.path, "/" + reference.base)
    right = quote(right) if "%" in written else right
    right = "./" * written.startswith("./") + right + "/" * written.endswith("/")
    place = re.escape(written)
    found = re.compile(rf"\]\(\s*<?({place})").search(text, link.start, link.end)
    found = found or re.search(rf"(?m)^ {{0,3}}\[[^\]\n]+\]:\s*<?({place})(?![^\s#?>])", text)
    return Edit(*found.span(1), right) if found and written[0] not in "${" else None
