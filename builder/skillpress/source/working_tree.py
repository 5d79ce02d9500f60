"""The working tree as `git add -A` would store it, without touching the index or the objects.

Going through git gives the line ends, modes and ignore rules of the commit to come, so a
digest or signature made now holds afterwards.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skillpress.base.limits import LIMITS
from skillpress.formats.layout import CATALOG_MARK
from skillpress.source.git import Git, decode_path, encode_path
from skillpress.source.git_tree import GitTree
from skillpress.source.repository import Repository
from skillpress.source.tree import FILE, SUBMODULE, Entry, ancestors


@contextmanager
def working_tree(repository: Repository) -> Iterator[GitTree]:
    top = repository.git.folder
    paths = ("rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects")
    index, objects = repository.git.text(*paths).split("\n")
    with TemporaryDirectory(prefix="skillpress-", ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(encode_path(objects) + b"\n")
        if Path(index).exists():
            shutil.copy2(index, scratch / "index")  # Git compares its date with the files'.
        environment = {
            "GIT_INDEX_FILE": str(scratch / "index"),
            "GIT_OBJECT_DIRECTORY": str(scratch / "objects"),
        }
        settings = _without_filters(repository.git) | {"core.looseCompression": "0"}
        git = Git(top, environment, settings)
        unstored = _stage_changes(git)
        with closing(Repository(git, top)) as staged:
            tree = GitTree(staged, git.text("write-tree", "--missing-ok"))
            tree.entries |= unstored
            yield tree


def uncommitted_paths(repository: Repository) -> list[str]:
    """What differs between HEAD and the working tree."""
    git = Git(repository.git.folder, settings=_without_filters(repository.git))
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=all")
    return _outside_catalogs([decode_path(row[3:]) for row in git.records("status", *options)])


def _without_filters(git: Git) -> dict[str, str]:
    """A filter is a program that the repository's config names."""
    keys = map(decode_path, git.run("config", "--list", "--name-only", "-z").split(b"\0"))
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    off = {"clean": "", "smudge": "", "process": "", "required": "false"}
    return {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}


def _outside_catalogs(paths: list[str]) -> list[str]:
    catalogs = {next(ancestors(path)) for path in paths if path.endswith(f"/{CATALOG_MARK}")}
    return [path for path in paths if catalogs.isdisjoint(ancestors(path))] if catalogs else paths


def _stage_changes(git: Git) -> dict[str, Entry]:
    """Stage what changed, and give entries for what is not worth storing."""
    rows = git.records("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    unstored, gone, present = {}, [], []
    for path in _outside_catalogs(sorted(set(map(decode_path, rows)))):
        status = _status(git.folder, path)
        if path.endswith("/"):
            unstored[path[:-1]] = Entry(SUBMODULE, "", 0)
        elif status is None or not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            gone.append(path)
            if (git.folder / path / ".git").exists():
                unstored[path] = Entry(SUBMODULE, "", 0)
        elif status.st_size > LIMITS.file_bytes:
            unstored[path] = Entry(FILE, f"unread:{path}", status.st_size)
        else:
            present.append(path)
    for options, paths in ((["--force-remove"], gone), (["--add", "--replace"], present)):
        if paths:
            names = b"".join(encode_path(path) + b"\0" for path in paths)
            git.run("update-index", *options, "-z", "--stdin", stdin=names)
    return unstored


def _status(top: Path, path: str) -> os.stat_result | None:
    """None if the path is gone, as it is once a folder around it has become a symlink."""
    try:
        folder = (top / path).parent
        return (top / path).lstat() if folder.resolve() == folder else None
    except (FileNotFoundError, NotADirectoryError):
        return None
