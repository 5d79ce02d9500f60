"""The keys and roots that a policy names. They come with the policy, never from the disk."""

import posixpath
from collections.abc import Mapping


def read_named(files: Mapping[str, bytes], path: str) -> bytes:
    """The file at `path`, or all those in that folder, one after another."""
    path = posixpath.normpath(path)
    if path in files:
        return files[path]
    return b"\n".join(files[name] for name in sorted(files) if name.startswith(f"{path}/"))
