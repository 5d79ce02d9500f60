"""The digests that name artifacts and skills."""

import hashlib
from collections.abc import Iterable


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(data: bytes) -> str:
    return "sha256:" + sha256_hex(data)


def hex_of(digest: str) -> str:
    return digest.removeprefix("sha256:")


def skill_digest(files: Iterable[tuple[str, str, str]]) -> str:
    """One digest over each file's (path, mode, digest), in the byte order of the paths."""
    rows = sorted((p.encode(errors="surrogateescape"), mode, digest) for p, mode, digest in files)
    return digest_of(
        b"".join(f"{mode} {hex_of(digest)} ".encode() + path + b"\0" for path, mode, digest in rows)
    )
