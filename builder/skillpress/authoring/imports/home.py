"""The working tree that a command writes into."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from skillpress.base.errors import UsageError
from skillpress.source.source import Source, open_source


@contextmanager
def open_home(folder: Path) -> Iterator[Source]:
    """The whole repository around `folder`, as it is on disk."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    with open_source(folder) as source:
        if source.kind == "commit":
            raise UsageError(f"{folder} is a bare repository", "Run this in a clone of it.")
        yield replace(source, scope=".")
