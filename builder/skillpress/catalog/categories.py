"""The heading that a skill is browsed under."""

import posixpath
from collections.abc import Sequence

import msgspec

from skillpress.formats.record import SkillRecord
from skillpress.source.tree import Tree

_GROUPINGS_FILE = "skills.sh.json"


class _Group(msgspec.Struct):
    title: str
    skills: list[str] = []


class _Groupings(msgspec.Struct):
    groupings: list[_Group] = []


def categorise(records: Sequence[SkillRecord], tree: Tree) -> list[str]:
    """Set each category from the first of: skills.sh.json, its field, plugin, folder or tags."""
    notices = []
    try:
        data = (tree.read_small(_GROUPINGS_FILE) or b"{}").decode("utf-8-sig")
        groups = msgspec.json.decode(data, type=_Groupings).groupings
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        groups = []
        notices.append(f"{_GROUPINGS_FILE} gives no categories, as it cannot be read: {error}")
    titles = {name: group.title for group in reversed(groups) for name in group.skills}
    for record in records:
        grouped = titles.get(record.name) or titles.get(posixpath.basename(record.path))
        choices = (grouped, record.category, record.plugin, _folder(record.path), *record.tags)
        record.category = next(filter(None, choices), None)
    return notices


def _folder(path: str) -> str | None:
    around = path.split("/")[:-1]
    if around[:1] and around[0].startswith(".") and around[1:2] == ["skills"]:
        around = around[2:]  # A tool's folder, such as .claude/skills.
    return next((part.lstrip(".") for part in around if part not in ("skills", "plugins")), None)
