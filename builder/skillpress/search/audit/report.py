"""What an audit says."""

from typing import Literal

from msgspec import Struct

from skillpress.formats.document import SCHEMA
from skillpress.formats.root import Skipped

ProblemKind = Literal["thin", "near-duplicate", "collision", "stuffing", "outranked", "cut-short"]


class Scores(Struct, frozen=True, kw_only=True):
    """Each from 0 to 1. The last three do not predict misses, so they are advice and no more."""

    self_retrieval: float
    distinctiveness: float
    margin: float
    anchors: float
    length: float
    trigger_phrasing: float
    negative_scope: float
    no_filler: float


class Problem(Struct, frozen=True):
    kind: ProblemKind
    message: str


class Rival(Struct, frozen=True, kw_only=True):
    id: str
    shared_words: tuple[str, ...]
    similarity: float | None


class SkillAudit(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    """Of its SKILL.md."""
    generated: bool
    template: str | None
    """The file to edit, if SKILL.md is generated from one."""
    description: str
    score: int
    flagged: bool
    scores: Scores
    rival: Rival | None
    problems: tuple[Problem, ...]
    plan: tuple[str, ...]
    """The steps of a rewrite."""


class Overrun(Struct, frozen=True, kw_only=True):
    host: str
    unit: Literal["characters", "skills"]
    used: int
    budget: int


class Audit(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    skills: tuple[SkillAudit, ...]
    """The worst first."""
    over_budget: tuple[Overrun, ...]
    left_out: tuple[Skipped, ...] = ()
    notices: tuple[str, ...] = ()
