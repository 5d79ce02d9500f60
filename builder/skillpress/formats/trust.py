"""Who stands behind a skill, and what that allows it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

SignatureStatus = Literal["unsigned", "verified", "untrusted", "invalid", "expired"]


class Signature(Struct, frozen=True, kw_only=True):
    status: SignatureStatus = "unsigned"
    method: Literal["key", "certificate", "keyless"] | None = None
    publisher: str | None = None
    """The policy's name for the signer."""
    signer: str | None = None
    reason: str | None = None


class Permissions(Struct, frozen=True):
    scripts: Literal["no", "sandbox", "yes"] = "no"
    network: tuple[str, ...] = ()


class Standing(Struct, frozen=True):
    """A tier's permissions, and the account of it."""

    label: str = "community"
    permissions: Permissions = Permissions()
    why: str = ""
    next: str | None = None


class Commit(Struct, frozen=True, kw_only=True):
    id: str
    time: datetime
    author: str
    """The name that the commit claims. Never an address."""
    subject: str


class GitSignature(Struct, frozen=True, kw_only=True):
    status: Literal["unsigned", "verified", "untrusted", "invalid"] = "unsigned"
    signer: str | None = None


class Provenance(Struct, frozen=True, kw_only=True):
    tree: str | None = None
    landed: Commit | None = None
    """The last first-parent commit that changed the skill; None if history is unknown."""
    commit_signature: GitSignature | None = None
    former_paths: tuple[str, ...] = ()
