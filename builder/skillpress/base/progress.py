"""Progress for long work. Shown only when stderr is a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

_WORTH_SHOWING = 50


def track(items: Iterable[Item], label: str, total: int) -> Iterable[Item]:
    if total < _WORTH_SHOWING or not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, label, total, console=console.Console(stderr=True), transient=True)
