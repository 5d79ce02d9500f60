"""The files of a commit, read from git objects."""

import re
from collections import Counter

from skillpress.base.errors import UsageError
from skillpress.base.limits import LIMITS
from skillpress.source.git import GitError, decode_path
from skillpress.source.repository import Repository
from skillpress.source.tree import SUBMODULE, Entry, Tree, too_many_paths

_PATH_BYTES = 256 * LIMITS.repository_paths
# A listing this long that keeps meeting the same folders may be about to expand without end.
_COUNT_AHEAD_AT = 20_000


class GitTree(Tree):
    def __init__(self, repository: Repository, tree_ish: str, only: str = ".") -> None:
        """With `only`, the tree holds just that folder, under its full path."""
        self.repository = repository
        try:
            entries, folders = _list(repository, tree_ish, only)
        except GitError as error:
            hint = "If this is a partial clone, run `git fetch --refetch --no-filter`."
            raise UsageError("the repository lacks objects that this commit needs", hint) from error
        if only == ".":
            folders["."] = repository.git.text("rev-parse", f"{tree_ish}^{{tree}}")
        super().__init__(entries, folders)

    def read(self, path: str) -> bytes:
        data = self.repository.read(self.entries[path].id)
        if data is None:
            raise UsageError(f"git cannot read {path}", "Run `git fsck` to find the damage.")
        return data

    def content_key(self, path: str) -> str:
        return self.entries[path].id


def _list(
    repository: Repository, tree_ish: str, only: str
) -> tuple[dict[str, Entry], dict[str, str]]:
    entries: dict[str, Entry] = {}
    folders: dict[str, str] = {}
    listed_bytes = 0
    options = ("-r", "-t", "-l", "-z", "--full-tree")
    rows = repository.git.records("ls-tree", *options, tree_ish, "--", only)
    for count, row in enumerate(rows):
        listed_bytes += len(row)
        if count >= LIMITS.repository_paths or listed_bytes > _PATH_BYTES:
            raise too_many_paths()
        if count == _COUNT_AHEAD_AT and len(set(folders.values())) < len(folders) / 2:
            root = folders.get(only) or repository.git.text("rev-parse", f"{tree_ish}^{{tree}}")
            _count_paths(repository, root)
        details, _, path = decode_path(row).partition("\t")
        mode, kind, object_id, size = details.split()
        if kind == "tree":
            folders[path] = object_id
        else:
            known = int(size) if size.isdigit() else 0 if mode == SUBMODULE else None
            entries[path] = Entry(mode, object_id, known)
    return entries, folders


def _count_paths(repository: Repository, root: str) -> None:
    """Refuses a tree past the limit, reading each distinct folder once for each level."""
    entry = re.compile(rb"(\d+) [^\0]*\0(.{%d})" % (len(root) // 2), re.S)
    level, total = Counter([root]), 0
    while level:
        below: Counter[str] = Counter()
        for folder, copies in level.items():
            for mode, object_id in entry.findall(repository.read(folder) or b""):
                total += copies
                if mode.lstrip(b"0") == b"40000":
                    below[object_id.hex()] += copies
            if total > LIMITS.repository_paths:
                raise too_many_paths()
        level = below
