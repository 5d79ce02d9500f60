"""What the SSH and GPG verifiers are given."""

import base64
import codecs
from dataclasses import dataclass
from typing import Literal

from skillpress.settings.policy import Policy
from skillpress.trust.policy_files import read_named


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


def git_keys(policy: Policy, kind: Literal["ssh", "gpg"]) -> list[KeyFile]:
    files = (
        KeyFile(s.name, s.key, read_named(policy.files, s.key).removeprefix(codecs.BOM_UTF8))
        for s in policy.settings.trust.git_signers
    )
    return [file for file in files if _is_openpgp(file.data) == (kind == "gpg")]


def _is_checksum(line: bytes) -> bool:
    return len(line) == 5 and line.startswith(b"=")


def _is_openpgp(data: bytes) -> bool:
    """In armour, or opening with a public key packet."""
    return b"-----BEGIN PGP " in data or data[:1] in (b"\x98", b"\x99", b"\x9a", b"\xc6")
