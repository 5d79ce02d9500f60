"""What a skill can do, and what it says it needs."""

from typing import Literal

from msgspec import Struct

CapabilityKind = Literal[
    "host", "secret", "write", "program", "package", "tool", "on-load", "script"
]


class Evidence(Struct, frozen=True):
    path: str
    """Relative to the skill."""
    line: int


class Capability(Struct, frozen=True):
    kind: CapabilityKind
    value: str
    evidence: tuple[Evidence, ...]


class Manifest(Struct, frozen=True):
    """A skill's own declaration. None is a field that it leaves out."""

    network: tuple[str, ...] | None = None
    secrets: tuple[str, ...] | None = None
    filesystem: tuple[str, ...] | None = None
    execution: bool | None = None
