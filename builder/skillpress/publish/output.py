"""The folder that a build writes. It replaces the last catalog whole, or not at all."""

import contextlib
import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from skillpress.base.digests import digest_of
from skillpress.base.errors import UsageError
from skillpress.base.limits import describe_size
from skillpress.formats.layout import CATALOG_MARK
from skillpress.formats.record import Artifact
from skillpress.formats.release import SEAL_ASSET

_PAGES_BYTES = 10**9
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._made: set[str] = set()

    def write(self, path: str, data: bytes) -> Artifact:
        parent = path.rpartition("/")[0]
        if "\\" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
            raise ValueError(f"{path!r} is not a path inside the catalog")
        if parent not in self._made:
            (self.folder / parent).mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        (self.folder / path).write_bytes(data)
        return Artifact(path, digest_of(data), len(data))

    def size_notices(self, advice: str) -> list[str]:
        """One notice, which ends in `advice`, if the folder is too large to deploy."""
        size = sum((self.folder / path).stat().st_size for path in _files_in(self.folder))
        notice = f"The site is {describe_size(size)}; GitHub Pages takes 1 GB. {advice}"
        return [notice.rstrip()] if size > _PAGES_BYTES else []


@contextlib.contextmanager
def replacing(out: Path) -> Iterator[Output]:
    """An empty folder, which takes the place of `out` if the block ends without an error."""
    out = out.resolve()
    workshop = out.parent / f".{out.name}.building"
    new, old = workshop / "new", workshop / "old"
    require_replaceable(out)
    workshop.mkdir(parents=True, exist_ok=True)
    (workshop / ".gitignore").write_bytes(b"*\n")
    (workshop / CATALOG_MARK).write_bytes(b"")
    try:
        lock = FileLock(workshop / "lock").acquire(timeout=0)
    except Timeout as error:
        raise UsageError(f"another build is writing to {out}") from error
    try:
        with lock:
            _recover(out, new, old)
            try:
                new.mkdir()
                yield Output(new)
                listing = "".join(f"{path}\n" for path in sorted(_files_in(new)))
                (new / CATALOG_MARK).write_bytes(listing.encode())
                require_replaceable(out)
                _swap_in(new, out, old)
            finally:
                _recover(out, new, old)
    finally:
        if not old.exists():
            shutil.rmtree(workshop, ignore_errors=True)


def require_replaceable(out: Path) -> None:
    if not out.exists():
        return
    hint = "Name a new or empty folder, or move that out of this one."
    if not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder")
    if Path.cwd().is_relative_to(out):
        raise UsageError(f"{out} holds the current folder, so it cannot be replaced", hint)
    if os.path.ismount(out):  # Such as a container's volume.
        message = f"{out} is a mount point, so it cannot be replaced in one step"
        raise UsageError(message, f"Name a folder inside it, such as {out / 'catalog'}.")
    if (out / SEAL_ASSET).exists():  # Unlike a catalog, it cannot be made again.
        raise UsageError(f"{out} holds a signed release", "Name a new or empty folder.")
    mark = out / CATALOG_MARK
    ours = set(mark.read_bytes().decode(errors="replace").splitlines()) if mark.is_file() else set()
    for path in _files_in(out):
        if path not in ours and path.rpartition("/")[2] not in (CATALOG_MARK, *_DESKTOP_LITTER):
            raise UsageError(f"{out} holds {path}, which is not part of a catalog", hint)


def _files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    with os.scandir(folder / prefix) as listing:
        items = [(item.name, item.is_dir(follow_symlinks=False)) for item in listing]
    for name, is_folder in items:
        yield from _files_in(folder, f"{prefix}{name}/") if is_folder else [prefix + name]


def _recover(out: Path, new: Path, old: Path) -> None:
    if old.exists() and not out.exists():  # Stopped between the two renames.
        old.rename(out)
    for leftover in (new, old):
        if leftover.exists():
            shutil.rmtree(leftover)


def _swap_in(new: Path, out: Path, old: Path) -> None:
    if out.exists():
        if _exchange(new, out):
            return
        out.rename(old)
    new.rename(out)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system can. Python has no call for it."""
    if sys.platform == "win32":
        return False
    libc, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    at_fdcwd, swap = -100, 2
    if sys.platform == "darwin":
        return bool(libc.renamex_np(first, second, swap) == 0)
    rename = getattr(libc, "renameat2", None)
    return rename is not None and rename(at_fdcwd, first, at_fdcwd, second, swap) == 0
