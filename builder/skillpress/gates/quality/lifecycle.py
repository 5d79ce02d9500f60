"""Drafts, deprecation and retirement."""

import difflib
from collections.abc import Iterator

from skillpress.formats.record import SkillRecord
from skillpress.gates.quality.contract import field_hit
from skillpress.gates.quality.standing import mined_lacks
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Hit, Rule
from skillpress.settings.policy import Policy
from skillpress.skill.content import content_digest
from skillpress.skill.fields import LIFECYCLES
from skillpress.skill.package import Skill

_ENDED = ("deprecated", "retired")
_DEPRECATED = "metadata:\n  skillpress.status: deprecated"
_REPLACED = f"{_DEPRECATED}\n  skillpress.status-reason: Slow.\n  skillpress.replacement: grids"
_GRIDS = "---\nname: grids\ndescription: Lays out grids. Use when a page needs one.\n---\nDo it.\n"


@Rule(
    id="status-unknown",
    gate="quality",
    severity="error",
    title="The lifecycle status is not a known one",
    why="A misspelled `draft` or `retired` would publish a skill that was meant to be kept back.",
    fix="Use draft, active, deprecated, retired or disabled.",
    owasp=("AST09",),
    flagged=[Example(front="metadata:\n  skillpress.status: retierd")],
    passing=[Example(front="metadata:\n  skillpress.status: active")],
).on_skill
def status_unknown(skill: Skill, policy: Policy) -> Iterator[Hit]:
    declared, status = skill.fields.declaration("status"), skill.fields.text("status") or ""
    # Other tools have a `status` too, with values such as "stable".
    ours = declared and any(key.startswith("skillpress") for key in declared.place)
    if ours and status.lower() not in LIFECYCLES:
        close = difflib.get_close_matches(status.lower()[:40], LIFECYCLES, 1)
        guess = f"; did you mean {close[0]}?" if close else ""
        yield field_hit(skill, "status", f"{status} is not a status{guess}")


@Rule(
    id="status-unexplained",
    gate="quality",
    severity="warning",
    title="A deprecated or retired skill does not say why",
    why="Its users see the flag, and need to know what is wrong and what to use in its place.",
    fix="Add `skillpress.status-reason`, and `skillpress.replacement` if there is one.",
    owasp=("AST09",),
    flagged=[Example(front=_DEPRECATED)],
    passing=[Example(front=f"{_DEPRECATED}\n  skillpress.status-reason: Hosts now do this.")],
).on_skill
def status_unexplained(skill: Skill, policy: Policy) -> Iterator[Hit]:
    status = (skill.fields.text("status") or "").lower()
    if status in _ENDED and not skill.fields.text("status-reason"):
        yield field_hit(skill, "status", f"it is {status}, with no reason given")


@Rule(
    id="replacement-unavailable",
    gate="quality",
    severity="warning",
    title="The replacement cannot be installed in the skill's place",
    why="Users who follow the advice would find nothing, or another skill on its way out.",
    fix="Set `skillpress.replacement` to the id of an active skill of this catalog.",
    owasp=("AST07", "AST09"),
    flagged=[Example(front=_REPLACED)],
    passing=[Example(front=_REPLACED, files={"../grids/SKILL.md": _GRIDS})],
).on_verdicts
def replacement_unavailable(view: CatalogView) -> Iterator[CatalogHit]:
    by_id = {it.id: it for it in sorted(view.offered, key=lambda it: it.usable)}
    for record in view.records:
        if record.replacement and record.lifecycle in _ENDED:
            name = record.replacement
            other = by_id.get(f"{record.plugin}/{name}") if record.plugin else None
            if why := _unfit(other or by_id.get(name), record):
                yield CatalogHit(record, f"its replacement, {name}, is {why}", "replacement")


def _unfit(other: SkillRecord | None, record: SkillRecord) -> str | None:
    if other is None:
        return "not in this catalog"
    if other is record:
        return "the skill itself"
    if other.status == "withheld":
        return "withheld"
    return {"active": None, "draft": "a draft"}.get(other.lifecycle, other.lifecycle)


@Rule(
    id="mined-unapproved",
    gate="quality",
    severity="note",
    title="A mined skill stays a draft",
    why="It was written from agents' runs, which anyone who talked to the agent could shape. It "
    "is published only with a passing eval and a maintainer's approval of that very content.",
    fix="Review it, set its status to active, sign a passing eval result, and approve it.",
    owasp=("AST01", "AST09"),
    flagged=[Example(front='metadata:\n  skillpress.mined: "true"')],
    passing=[Example()],
).on_catalog
def mined_unapproved(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records:
        if record.mined and (lacks := mined_lacks(record, view.policy)):
            approval = f'skill = "{record.id}", digest = "{content_digest(record.files)}"'
            fix = f"Once it is reviewed and active, add [[quality.approvals]] with {approval}."
            message = f"it stays a draft without {' and '.join(lacks)}"
            yield CatalogHit(record, message, "mined", fix=fix if "approval" in lacks[-1] else None)


RULES = (status_unknown, status_unexplained, replacement_unavailable, mined_unapproved)
