"""The files of a folder that is not in git."""

import os
from pathlib import Path

from skillpress.base.digests import digest_of
from skillpress.base.limits import LIMITS
from skillpress.source.tree import EXECUTABLE, FILE, SYMLINK, Entry, Tree, join, too_many_paths


class FolderTree(Tree):
    def __init__(self, root: Path) -> None:
        entries: dict[str, Entry] = {}
        pending = ["."]
        while pending:
            folder = pending.pop()
            with os.scandir(root / folder) as listing:
                for item in listing:
                    if item.name == ".git":
                        continue
                    if item.is_dir(follow_symlinks=False):
                        pending.append(join(folder, item.name))
                    elif item.is_symlink() or item.is_file():
                        entries[join(folder, item.name)] = _entry(item)
            if len(entries) > LIMITS.repository_paths:
                raise too_many_paths()
        super().__init__(entries, {})

    def read(self, path: str) -> bytes:
        entry = self.entries[path]
        if entry.mode == SYMLINK:
            return os.fsencode(Path(entry.id).readlink().as_posix())
        return Path(entry.id).read_bytes()

    def content_key(self, path: str) -> str:
        return digest_of(self.read(path))


def _entry(item: os.DirEntry[str]) -> Entry:
    status = item.stat(follow_symlinks=False)
    mode = SYMLINK if item.is_symlink() else EXECUTABLE if status.st_mode & 0o100 else FILE
    return Entry(mode, item.path, status.st_size)
