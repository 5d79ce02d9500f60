"""What a command was pointed at: a commit, a working tree or a plain folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from skillpress.base.errors import UsageError
from skillpress.settings.policy import BASELINE_FILE, SETTINGS_FILE, Policy, parse_policy
from skillpress.source.folder_tree import FolderTree
from skillpress.source.git_tree import GitTree
from skillpress.source.history import History
from skillpress.source.repository import Repository
from skillpress.source.tree import Tree
from skillpress.source.working_tree import working_tree


@dataclass
class Source:
    kind: Literal["commit", "working-tree", "folder"]
    tree: Tree
    root: Path
    """What repository paths are relative to, on disk."""
    scope: str = "."
    """The file or folder that was named, as a repository path."""
    repository: Repository | None = None
    commit: str | None = None
    """For a working tree, HEAD."""

    @cached_property
    def history(self) -> History | None:
        return History(self.repository, self.commit) if self.repository and self.commit else None

    def at(self, ref: str) -> "Source":
        """The same repository and scope at a commit."""
        if self.repository is None:
            raise UsageError(f"{self.root} is not in a git repository, so it has no {ref!r}")
        return _at_commit(self.repository, ref, self.scope)

    def policy(self, file: Path | None = None) -> Policy:
        """The policy in this tree, or the one in `file`, whose paths may also lie beside it."""
        if file is None:
            settings = self.tree.read_small(SETTINGS_FILE)
            if settings is None and SETTINGS_FILE in self.tree.entries:
                hint = "It is too large, a symlink to no file here, or missing from this clone."
                raise UsageError(f"{SETTINGS_FILE} cannot be read", hint)
            return parse_policy(settings or b"", self.tree.read_below)

        def read(path: str) -> dict[str, bytes]:
            beside = file.parent / path
            if beside.is_file() and beside.resolve().is_relative_to(file.parent.resolve()):
                return {path: beside.read_bytes()}
            # Someone who brings their own policy has not accepted this repository's errors.
            foreign = path == BASELINE_FILE and not file.resolve().is_relative_to(self.root)
            return {} if foreign else self.tree.read_below(path)

        return parse_policy(file.read_bytes(), read, str(file))


@contextmanager
def open_source(path: Path, ref: str | None = None) -> Iterator[Source]:
    """`path` at `ref`, or as it is on disk."""
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    # A symlinked file is a file of the folder that it stands in.
    place = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    folder = place if place.is_dir() else place.parent
    repository = Repository.containing(folder)
    if repository is None and ref is not None:
        hint = "A catalog is built from a commit: run `git init`, and commit your skills."
        raise UsageError(f"{path} is not in a git repository", hint)
    if repository is None:
        yield _plain_folder(folder, place)
        return
    with closing(repository):
        top = repository.work_tree
        scope = place.relative_to(top).as_posix() if top and place.is_relative_to(top) else "."
        if ref is not None or top is None:
            yield _at_commit(repository, ref or "HEAD", scope)
            return
        with working_tree(repository) as tree:
            if scope != "." and tree.resolve(folder.relative_to(top).as_posix()).kind != "folder":
                yield _plain_folder(folder, place)  # Git ignores it, but it was asked for by name.
            else:
                yield Source("working-tree", tree, top, scope, repository, repository.head())


def _at_commit(repository: Repository, ref: str, scope: str) -> Source:
    commit = repository.resolve(ref)
    tree = GitTree(repository, commit)
    return Source("commit", tree, repository.git.folder, scope, repository, commit)


def _plain_folder(folder: Path, named: Path) -> Source:
    return Source("folder", FolderTree(folder), folder, named.relative_to(folder).as_posix())
