"""The plugin that a skill belongs to, which is the first half of its id."""

import json
import posixpath
import re
from collections.abc import Callable

from skillpress.skill.fields import NAME_LENGTH
from skillpress.source.tree import ancestors, join

_MANIFESTS = (
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
)


class Plugins:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._names: dict[str, str | None] = {}

    def around(self, skill_path: str) -> str | None:
        for folder in ancestors(skill_path):
            if folder not in self._names:
                self._names[folder] = self._name_at(folder)
            if self._names[folder]:
                return self._names[folder]
        return None

    def _name_at(self, folder: str) -> str | None:
        for manifest in _MANIFESTS:
            if (data := self._read(join(folder, manifest))) is not None:
                return _slug(_declared_name(data)) or _slug(posixpath.basename(folder))
        return None


def _declared_name(manifest: bytes) -> str:
    try:
        name = json.loads(manifest)["name"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return name if isinstance(name, str) else ""


def _slug(name: str) -> str | None:
    """An id becomes a path and a URL."""
    return re.sub(r"[\W_]+", "-", name.lower())[:NAME_LENGTH].strip("-") or None
