"""Path patterns in settings, which follow .gitignore's rules."""

from collections.abc import Sequence
from functools import cache

import pathspec


def matches(patterns: Sequence[str], path: str) -> bool:
    """Whether `path`, a file or folder relative to the repository, is or lies under a match."""
    if not patterns:
        return False
    if path == ".":
        return not {".", "./", "/", "*", "**"}.isdisjoint(patterns)
    spec = _compile(tuple(patterns))
    return spec.match_file(path) or spec.match_file(path + "/")


@cache
def _compile(patterns: tuple[str, ...]) -> pathspec.GitIgnoreSpec:
    return pathspec.GitIgnoreSpec.from_lines(
        "/" + pattern[2:] if pattern.startswith("./") else pattern for pattern in patterns
    )
