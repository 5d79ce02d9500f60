"""What the audit keeps of a skill."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from skillpress.formats.index import IndexCard
from skillpress.skill.file import File

_GENERATED = re.compile(
    r"\b(?:auto-?generated|generated) (?:from|by|file)\b|@generated|do not edit", re.IGNORECASE
)
_SOURCE = re.compile(r"\b(?:from|edit|source:?) `?([\w./-]+\.\w+)", re.IGNORECASE)
_TEMPLATE_SUFFIXES = (".tmpl", ".template", ".j2", ".jinja", ".hbs", ".in")


@dataclass(frozen=True)
class Subject:
    card: IndexCard
    path: str
    """Of its SKILL.md."""
    body: str
    generated: bool
    template: str | None
    reported: bool = True
    """If not, it is only there as a rival."""


def subject_of(
    card: IndexCard, folder: str, file: File, siblings: Collection[str], reported: bool = True
) -> Subject:
    """`siblings` are the paths of the skill's files."""
    banner = _banner(file)
    named = _SOURCE.findall(banner or "")
    beside = [file.path + suffix for suffix in _TEMPLATE_SUFFIXES]
    template = next((path for path in (*named, *beside) if path in siblings), None)
    return Subject(
        card=card,
        path=posixpath.normpath(posixpath.join(folder, file.path)),
        body=file.body,
        generated=bool(banner or template),
        template=posixpath.normpath(posixpath.join(folder, template))
        if template
        else next(iter(named), None),
        reported=reported,
    )


def _banner(file: File) -> str | None:
    """A comment in the frontmatter, or ahead of the instructions, that says not to edit."""
    comments = re.findall(r"(?m)^#.*", file.text[: file.body_start])
    comments += re.findall(r"(?s)<!--.*?-->", file.body[:1000])
    return next(filter(_GENERATED.search, comments), None)
