"""A tree that is put together from bytes and other trees, and exists on no disk."""

from collections.abc import Mapping
from typing import NamedTuple

from skillpress.base.digests import digest_of
from skillpress.source.tree import FILE, Entry, Tree


class Held(NamedTuple):
    data: bytes
    mode: str = FILE
    size: int | None = None
    """For a file that was too large to read."""


class Borrowed(NamedTuple):
    tree: Tree
    path: str


class ComposedTree(Tree):
    def __init__(self, files: Mapping[str, Held | Borrowed]) -> None:
        self._files = files
        entries = {
            path: Entry(it.mode, path, it.size or len(it.data))
            if isinstance(it, Held)
            else it.tree.entries[it.path]
            for path, it in files.items()
        }
        super().__init__(entries, {})

    def read(self, path: str) -> bytes:
        file = self._files[path]
        return file.data if isinstance(file, Held) else file.tree.read(file.path)

    def content_key(self, path: str) -> str:
        file = self._files[path]
        if isinstance(file, Borrowed):
            return file.tree.content_key(file.path)
        return digest_of(file.data)


def mounted(tree: Tree, folder: str) -> Tree:
    """`tree` below `folder`."""
    return ComposedTree({f"{folder}/{path}": Borrowed(tree, path) for path in tree.entries})
