"""A skill's Markdown files as pages, and where the links between its files lead."""

import posixpath
import re
from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from skillpress.base.digests import sha256_hex
from skillpress.formats import layout
from skillpress.formats.record import SkillRecord
from skillpress.publish.site.markdown import Heading, Target, parse
from skillpress.publish.site.renderer import skill_address
from skillpress.skill.markdown import Link
from skillpress.skill.package import SKILL_MD, Skill
from skillpress.skill.references import resolver

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_CONTENTS = 60


class Documents:
    def __init__(
        self, record: SkillRecord, skill: Skill, skill_at: Callable[[str], str | None]
    ) -> None:
        """`skill` needs the bytes of its Markdown only. `skill_at` gives a folder's skill's id."""
        self._skill, self._skill_at = skill, skill_at
        self._resolve = resolver(skill)
        self._entries = {entry.path: entry for entry in record.files if record.listed}
        self._base = "../" * layout.page_path(record.id).count("/")
        self._parsed = {path: parse(it.body) for path, it in skill.files.items() if it.data}
        self.pages = {path: _page_name(path) for path in self._parsed if path != SKILL_MD}
        """The name of each other document's page, beside the skill's."""

    def html(self, path: str) -> Markup:
        return self._parsed[path].html(partial(self._target, path), partial(self._mention, path))

    def contents(self, path: str) -> list[Heading]:
        """The top two levels, numbered from 1, without a lone title."""
        headings = [heading for heading in self._parsed[path].headings if heading.title]
        if headings and all(it.level > headings[0].level for it in headings[1:]):
            headings = headings[1:]
        top = min((heading.level for heading in headings), default=1)
        shown = [it._replace(level=it.level - top + 1) for it in headings if it.level <= top + 1]
        if len(shown) > _CONTENTS:
            shown = [heading for heading in shown if heading.level == 1]
        return shown[:_CONTENTS]

    def _target(self, source: str, address: str) -> Target | None:
        written = address.replace("%7B", "{").replace("%7D", "}")  # As in {baseDir}/notes.md.
        reference = self._resolve(self._skill.files[source], Link(0, 0, written, is_image=False))
        if reference is None or reference.state == "broken":
            return None
        path = reference.path
        if reference.state == "outside":
            folder = self._skill.repository_path(path.removesuffix(SKILL_MD))
            other = self._skill_at(folder)
            return Target(self._base + skill_address(other)) if other else None
        return self._file(path, address.partition("#")[2]) or Target("./#files")

    def _mention(self, source: str, text: str) -> Target | None:
        """Most skills name their files in backticks, and not in links."""
        path = text.removeprefix("./")
        return None if path in (source, SKILL_MD) else self._file(path)

    def _file(self, path: str, fragment: str = "") -> Target | None:
        if path in self._parsed:
            anchor = fragment and self._parsed[path].anchor(fragment)
            return Target(self.pages.get(path, "./") + (f"#{anchor}" if anchor else ""))
        if entry := self._entries.get(path):
            is_picture = entry.binary and path.lower().endswith(_PICTURES)
            return Target(self._base + layout.file_path(entry), path, is_picture)
        return None


def _page_name(path: str) -> str:
    """No skill's name has a dot, so this is never the folder of a plugin's skill."""
    stem = re.sub("[^a-z0-9]+", "-", posixpath.basename(path).rpartition(".")[0].lower())
    return f"{stem[:40].strip('-') or 'file'}-{sha256_hex(path.encode())[:8]}.html"
