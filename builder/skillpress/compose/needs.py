"""One entry of `requires` or `conflicts`: a name, and perhaps a range of versions."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from skillpress.formats.record import SkillRecord
from skillpress.skill.fields import places

_NAME = re.compile(r"(\w[\w./:-]*) ?(@?)(.*)")
_CLAUSE = re.compile(r"[ ,]*(>=|<=|==|!=|~=|[<>=^~])? ?v?(\d[\w.*+-]{0,63})")


@dataclass(frozen=True)
class Need:
    text: str
    name: str
    range: str | None
    """As a PEP 440 specifier, which is empty for any version. None if it could not be read."""

    def accepts(self, version: str | None) -> bool:
        if not self.range:
            return self.range is not None
        from packaging.specifiers import SpecifierSet
        from packaging.version import Version

        try:
            return SpecifierSet(self.range).contains(Version(version or ""), prereleases=True)
        except ValueError:
            return False


@lru_cache(maxsize=4096)
def parse_need(text: str) -> Need:
    found = _NAME.fullmatch(text)
    if not found or (found[2] and not found[3]):
        return Need(text, text, None)
    try:
        return Need(text, found[1], _specifier(found[3]))
    except ValueError:
        return Need(text, found[1], None)


def _specifier(written: str) -> str:
    if written in ("", "*"):
        return ""
    from packaging.specifiers import SpecifierSet

    clauses, place = [], 0
    while place < len(written):
        if not (clause := _CLAUSE.match(written, place)):
            raise ValueError(written)
        clauses.append(_clause(clause[1], re.sub(r"(\.[xX*])+$", ".*", clause[2])))
        place = clause.end()
    return str(SpecifierSet(",".join(clauses)))


def _clause(operator: str | None, version: str) -> str:
    """`^`, `~` and a bare `1.2` mean what they do in npm."""
    if operator in (None, "="):
        return f"=={version}.*" if re.fullmatch(r"\d+(\.\d+)?", version) else f"=={version}"
    if operator not in ("^", "~"):
        return f"{operator}{version}"
    version = version.removesuffix(".*")
    numbers = [int(part) for part in re.split("[-+]", version)[0].split(".")]
    fixed = 1 if operator == "~" else next((n for n, it in enumerate(numbers) if it), len(numbers))
    return f">={version},=={'.'.join(map(str, numbers[: fixed + 1]))}.*"


def requires_is_ours(record: SkillRecord) -> bool:
    """False for a bare top-level `requires`, where other tools list programs and packages."""
    for place in places("requires"):
        value: Any = record.frontmatter
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str | list):
            return place != ("requires",)
    return True
