"""Downloads into a scratch folder. No address chooses a program, or an option of one."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from skillpress.authoring.imports.archives import MOST_BYTES
from skillpress.base.errors import SkillpressError, UsageError
from skillpress.base.text import one_line
from skillpress.client.http import Downloader, require_protected
from skillpress.client.limits import READER_LIMITS
from skillpress.source.git import Git, GitError

_GIT_ADDRESS = re.compile(
    r"(?:https?://|ssh://(?:\w[\w.-]*@)?)[\w\[][\w.:\[\]-]*(?:/[^\s?#]*)?"
    r"|\w[\w.-]*@\w[\w.-]*:[\w~/][^\s:]*"
)
_REF = re.compile(r"\w[^\s:*?\[\\^~]*")
# npm would take a path, a URL or an alias in either part, and run a git package's `prepare`.
_PACKAGE = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*", re.A)
_VERSIONS = re.compile(r"[\^~]?[\w*][\w.+*-]*", re.A)
_NPM_SECONDS = 300


def clone(address: str, ref: str | None, scratch: Path) -> tuple[Path, str]:
    """A bare clone, and the name that `ref` has in it."""
    if not _GIT_ADDRESS.fullmatch(address):
        raise UsageError(f"{address} is no https or ssh address of a git repository")
    if ref and not _REF.fullmatch(ref):
        raise UsageError(f"{ref!r} is no name of a branch, tag or commit")
    if address.startswith("http://"):
        require_protected(address)
    protocols = {"GIT_ALLOW_PROTOCOL": "https:http" if address.startswith("http:") else "https:ssh"}
    settings = {"http.lowSpeedLimit": "1000", "http.lowSpeedTime": "60", "gc.auto": "0"}
    folder, depth = scratch / "clone.git", ["--depth=1"]
    command = ("clone", "--bare", "--quiet", "--no-tags", "--template=")
    try:
        Git(scratch, protocols, settings).run(*command, *depth, "--", address, str(folder))
    except GitError as error:
        if "shallow" not in error.message:
            raise
        depth = []  # A plain file server cannot cut history short.
        Git(scratch, protocols, settings).run(*command, "--", address, str(folder))
    if ref is None:
        return folder, "HEAD"
    git = Git(folder, protocols | {"GIT_DIR": str(folder)}, settings)
    try:
        git.run("fetch", "--quiet", "--no-tags", *depth, "--", address, ref)
    except GitError:
        if not re.fullmatch(r"[0-9a-f]{4,64}", ref):
            raise
        # A shortened commit id can only be looked up in the whole history.
        whole = ["--depth=2147483647"] if depth else []
        git.run("fetch", "--quiet", "--tags", *whole, "--", address, "+refs/heads/*:refs/all/*")
        return folder, ref
    return folder, "FETCH_HEAD"


def download(address: str, scratch: Path) -> Path:
    require_protected(address)
    file = scratch / "archive"
    with closing(Downloader(address, None, READER_LIMITS)) as downloader, file.open("wb") as sink:
        if not downloader.download(address, sink, MOST_BYTES):
            raise UsageError(f"there is nothing at {address}")
    return file


def pack(package: str, versions: str | None, scratch: Path) -> tuple[Path, str | None]:
    """A registry package's tarball and version. npm knows the user's registries and tokens."""
    spec = f"{package}@{versions or 'latest'}"
    if not _PACKAGE.fullmatch(package) or not _VERSIONS.fullmatch(versions or "latest"):
        raise UsageError(
            f"{spec} is no package of a registry", "Write npm:NAME or npm:NAME@VERSION."
        )
    # Windows also looks in the current folder, which the repository fills.
    npm = shutil.which("npm", path=os.environ.get("PATH"))
    if npm is None or not Path(npm).is_absolute():
        raise UsageError(
            "npm is not installed, or not on PATH", "Or import the package's .tgz file."
        )
    (scratch / "package.json").write_text("{}")  # So that npm looks no further up for settings.
    try:
        done = subprocess.run(
            [npm, "pack", "--ignore-scripts", "--json", "--no-update-notifier", "--", spec],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_NPM_SECONDS,
        )
        reply = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise SkillpressError(f"npm gave no answer for {spec}") from error
    tarball = next(scratch.glob("*.tgz"), None)
    if done.returncode or tarball is None:
        cause = reply.get("error", {}).get("summary") if isinstance(reply, dict) else None
        raise SkillpressError(f"npm could not fetch {spec}: {one_line(str(cause), 200)}")
    packed = next(iter(reply.values() if isinstance(reply, dict) else reply))
    return tarball, packed.get("version")
