"""A skill between those that need it and those that it needs, laid out as a diagram."""

import re
from collections.abc import Sequence

from msgspec import Struct

from skillpress.formats.record import SkillRecord

_ROWS = 7
_ROW_HEIGHT = 44


class Node(Struct, frozen=True):
    label: str
    id: str | None
    """None where no page stands for it."""
    y: int
    optional: bool = False


class Diagram(Struct, frozen=True):
    needed_by: list[Node]
    needs: list[Node]
    height: int


class Dependencies:
    def __init__(self, records: Sequence[SkillRecord]) -> None:
        self._ids = {record.id for record in records if record.usable}
        self._needed_by: dict[str | None, list[str]] = {}
        for record in records:
            for wanted in record.composition.requires if record.usable else ():
                self._needed_by.setdefault(self._find(record, wanted), []).append(record.id)

    def diagram(self, record: SkillRecord) -> Diagram | None:
        wants = record.composition
        left = [(other, other, False) for other in self._needed_by.get(record.id, ())]
        right = [(it, self._find(record, it), False) for it in wants.requires]
        right += [(it, self._find(record, it), True) for it in wants.composes_with]
        if not (left or right):
            return None
        height = min(max(len(left), len(right)), _ROWS) * _ROW_HEIGHT
        return Diagram(_column(left, height), _column(right, height), height)

    def _find(self, record: SkillRecord, wanted: str) -> str | None:
        name = re.split("[<>=!~@]", wanted)[0]
        return next((it for it in (f"{record.plugin}/{name}", name) if it in self._ids), None)


def _column(rows: Sequence[tuple[str, str | None, bool]], height: int) -> list[Node]:
    if len(rows) > _ROWS:
        rows = [*rows[: _ROWS - 1], (f"{len(rows) - _ROWS + 1:,} more", None, False)]
    top = (height - (len(rows) - 1) * _ROW_HEIGHT) // 2
    return [
        Node(label, found, top + row * _ROW_HEIGHT, optional)
        for row, (label, found, optional) in enumerate(rows)
    ]
