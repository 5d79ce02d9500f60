"""Naming files in a finding, which has room for a few."""

from collections.abc import Iterable

from skillpress.base.text import one_line

_SHOWN = 6


def name_files(paths: Iterable[str]) -> str:
    names = sorted(paths)
    rest = len(names) - _SHOWN
    shown = ", ".join(one_line(name, 100) for name in names[:_SHOWN])
    return shown + (f" and {rest:,} more" if rest > 0 else "")
