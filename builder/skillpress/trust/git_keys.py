"""What the SSH and GPG verifiers are given."""

import base64
import codecs
import re
from dataclasses import dataclass

from skillpress.base.errors import UsageError
from skillpress.settings.policy import Policy
from skillpress.trust.policy_files import read_named

_SSH_KEY = re.compile(rb"(?:ssh|ecdsa|sk)-\S+[ \t]+(AAAA[A-Za-z0-9+/]+={0,2})(?:\s.*)?")


@dataclass(frozen=True)
class Signed:
    payload: bytes
    signature: bytes
    """In ASCII armour."""

    def unarmoured(self) -> bytes:
        """Raises ValueError unless there is one signature and nothing after it."""
        _, *lines, last = (line.strip() for line in self.signature.strip().split(b"\n"))
        if not last.startswith(b"-----END "):
            raise ValueError("the armour does not end")
        # OpenPGP puts `Name: value` headers before the data, and `=` and a checksum after it.
        is_data = (line for line in lines if b":" not in line and not _is_checksum(line))
        return base64.b64decode(b"".join(is_data), validate=True)


@dataclass(frozen=True)
class KeyFile:
    signer: str
    path: str
    data: bytes
    ssh_keys: tuple[bytes, ...]
    """In SSH's wire format; none if it is a GPG key."""


def git_keys(policy: Policy) -> list[KeyFile]:
    files = []
    for signer in policy.settings.trust.git_signers:
        data = read_named(policy.files, signer.key).removeprefix(codecs.BOM_UTF8)
        ssh_keys = () if _is_openpgp(data) else _ssh_keys(data, signer.key)
        files.append(KeyFile(signer.name, signer.key, data, ssh_keys))
    return files


def _ssh_keys(data: bytes, name: str) -> tuple[bytes, ...]:
    lines = (line.strip() for line in data.splitlines())
    found = [_SSH_KEY.fullmatch(line) for line in lines if line and not line.startswith(b"#")]
    if not found or not all(match and len(match[1]) % 4 == 0 for match in found):
        raise UsageError(
            f"{name} holds neither SSH public keys nor a GPG public key, as UTF-8 text",
            "Expected lines such as `ssh-ed25519 AAAA...`, or what `gpg --armor --export` prints.",
        )
    return tuple(base64.b64decode(match[1]) for match in found if match)


def _is_checksum(line: bytes) -> bool:
    return len(line) == 5 and line.startswith(b"=")


def _is_openpgp(data: bytes) -> bool:
    """In armour, or opening with a public key packet."""
    return b"-----BEGIN PGP " in data or data[:1] in (b"\x98", b"\x99", b"\x9a", b"\xc6")
