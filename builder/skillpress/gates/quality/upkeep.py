"""Rules that hold a skill to the policy's [quality] table and to the import lock."""

import json
from collections.abc import Iterator

from skillpress.formats.quality import IMPORT_LOCK
from skillpress.gates.quality.licenses import grants_rights
from skillpress.gates.quality.scores import quality_of
from skillpress.gates.quality.standing import eval_shortfall
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Hit, Rule
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill


@Rule(
    id="quality-floor",
    gate="quality",
    severity="error",
    title="The skill scores below the policy's floor",
    why="The catalog publishes only skills whose overall score reaches `quality.floor`.",
    fix="`skillpress eval --report` gives each score's reasons.",
    owasp=("AST09",),
    flagged=[Example(settings="[quality]\nfloor = 80")],
    passing=[Example(settings="[quality]\nfloor = 30")],
).on_skill
def quality_floor(skill: Skill, policy: Policy) -> Iterator[Hit]:
    floor = policy.settings.quality.floor
    if floor and (quality := skill.analysis(quality_of)).overall < floor:
        yield Hit(f"it scores {quality.overall}; the floor is {floor}", fix=quality.weakest.next)


@Rule(
    id="eval-required",
    gate="quality",
    severity="warning",
    title="A required eval has not passed",
    why="A skill in `quality.require_evals` is held at tier 1 until a current result, signed by "
    "an evaluator, says that its cases pass.",
    fix="Mend the skill if it failed, then run `skillpress eval` with an evaluator's key.",
    owasp=("AST09",),
    flagged=[Example(settings='[quality]\nrequire_evals = ["skills/**"]')],
    passing=[Example(settings='[quality]\nrequire_evals = ["payments/**"]')],
).on_catalog
def eval_required(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records:
        if record.usable and (why := eval_shortfall(record, view.policy)):
            yield CatalogHit(record, f"it is held at tier 1: {why}")


def _locked(**more: str) -> dict[str, str]:
    entry = {"id": "tables", "kind": "git", "source": "https://git.example/skills", "path": "."}
    imports = {"skills/tables": entry | {"digest": "sha256:" + "0" * 64} | more}
    return {f"../../{IMPORT_LOCK}": json.dumps({"schema": 1, "imports": imports}, indent=2) + "\n"}


@Rule(
    id="import-unlicensed",
    gate="quality",
    severity="error",
    title="An import has no licence that lets the catalog republish it",
    why="A catalog hands out copies. Without a licence, only the author may do that.",
    fix="Ask the author for a licence. If you have permission, waive this rule and give that as "
    "the reason.",
    owasp=("AST02", "AST09"),
    flagged=[Example(files=_locked())],
    passing=[Example(files=_locked(license="MIT"))],
).on_catalog
def import_unlicensed(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records:
        if record.origin and not grants_rights(name := record.origin.license):
            terms = f"under the terms {name!r}" if name else "with no licence"
            yield CatalogHit(record, f"it came from {record.origin.source} {terms}", "license")


RULES = (quality_floor, eval_required, import_unlicensed)
