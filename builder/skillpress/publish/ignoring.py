"""Keeping a built catalog out of `git status`.

A .gitignore inside it would travel with it, and leave a deployment through a branch empty.
"""

import re
from contextlib import closing, suppress
from pathlib import Path

from skillpress.base.atomic import write_file
from skillpress.base.errors import UsageError
from skillpress.source.git import encode_path
from skillpress.source.repository import Repository


def exclude_from_git(folder: Path) -> bool:
    """Whether it had to, and could. A folder that git tracks or ignores is left as it is."""
    folder = folder.resolve()
    with suppress(UsageError, OSError):  # The catalog is built, whatever state this clone is in.
        repository = Repository.containing(folder.parent)
        if repository is None or repository.work_tree is None:
            return False
        with closing(repository):
            git, name = repository.git, folder.relative_to(repository.work_tree).as_posix()
            untracked = git.run("ls-files", "-o", "--exclude-standard", "--directory", "--", name)
            if not untracked or git.run("ls-files", "--", name) or not name.isprintable():
                return False
            file = repository.work_tree / git.text("rev-parse", "--git-path", "info/exclude")
        if file.is_symlink():
            return False
        earlier = file.read_bytes().rstrip(b"\n") + b"\n" if file.exists() else b""
        write_file(file, earlier + encode_path(re.sub(r"([*?[\\])", r"\\\1", f"/{name}/\n")))
        return True
    return False
