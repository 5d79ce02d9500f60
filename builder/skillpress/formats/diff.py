"""How two sets of skills differ: what `diff --format json` prints."""

from typing import Literal

from msgspec import Struct

from skillpress.formats.capabilities import Capability, Manifest
from skillpress.formats.document import SCHEMA
from skillpress.formats.record import Lifecycle, Status, TokenCost
from skillpress.formats.trust import Commit, Signature

ChangeKind = Literal["added", "changed", "renamed", "removed", "affected"]
"""An affected skill has the same files in the same place, and another verdict, tier or signer."""
EditKind = Literal["settings", "baseline", "policy-file", "imports", "workflow", "owners"]


class State(Struct, frozen=True, kw_only=True):
    """A skill on one side of a comparison."""

    id: str
    path: str
    digest: str
    version: str | None
    status: Status
    lifecycle: Lifecycle
    tier: int
    signature: Signature
    manifest: Manifest | None
    tokens: TokenCost


class SkillChange(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    id: str
    before: State | None
    after: State | None
    gained: tuple[Capability, ...] = ()
    lost: tuple[Capability, ...] = ()
    fields: tuple[str, ...] = ()
    """The frontmatter keys that differ."""
    files_added: tuple[str, ...] = ()
    files_changed: tuple[str, ...] = ()
    files_removed: tuple[str, ...] = ()
    routing: tuple[str, ...] = ()
    """Test queries that it wins or loses, as sentences."""


class Diff(Struct, kw_only=True):
    schema: int = SCHEMA
    before: str
    after: str
    changes: list[SkillChange]


class Edit(Struct, frozen=True):
    """A change to a file that decides how skills are judged."""

    path: str
    kind: EditKind
    how: Literal["added", "changed", "removed"]
    details: tuple[str, ...] = ()

    @property
    def is_policy(self) -> bool:
        return self.kind in ("settings", "baseline", "policy-file")


class Change(Struct, kw_only=True):
    """What `check --base` adds to its report."""

    base: str
    merge_base: str
    head: str | None
    """None for a working tree."""
    policy: Literal["base", "head", "file"] = "base"
    """Whose policy judged it."""
    skills: list[SkillChange]
    edits: list[Edit] = []
    once_merged: list[SkillChange] = []
    """What the edited policy would do to the head's skills."""
    problems: list[str] = []
    """Reasons to fail that belong to no skill."""


class HistoryEntry(Struct, frozen=True, kw_only=True):
    commit: Commit
    tags: tuple[str, ...]
    """The release tags that first held this version."""
    change: SkillChange


class SkillHistory(Struct, kw_only=True):
    schema: int = SCHEMA
    id: str
    complete: bool
    """False if the clone is shallow, or older entries were left out."""
    entries: list[HistoryEntry]
    """Newest first."""
