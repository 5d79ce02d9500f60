"""How skills stand to each other in one repository."""

from collections import defaultdict
from collections.abc import Iterator

from skillpress.formats.record import IN_USE, SkillRecord
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule
from skillpress.skill.references import folded

_OTHER = "---\nname: {}\ndescription: Draws charts. Use when a report needs one.\n---\nPlot it.\n"


@Rule(
    id="duplicate-id",
    gate="structure",
    severity="error",
    title="Two different skills have one id",
    why="One would replace the other when installed. The id stays with the skill that had it "
    "first; where history cannot tell, both are withheld.",
    fix="Rename the newer skill, or put the two in different plugins. One that is only a part "
    "of another skill can be left unlisted with `catalog.exclude`.",
    owasp=("AST02", "AST04"),
    flagged=[Example(files={"../charts/SKILL.md": _OTHER.format("tables")})],
    passing=[Example(files={"../charts/SKILL.md": _OTHER.format("charts")})],
    waivable=False,
).on_catalog
def duplicate_id(view: CatalogView) -> Iterator[CatalogHit]:
    by_id: dict[str, list[SkillRecord]] = defaultdict(list)
    for record in view.records:
        if "name" in record.field_lines:
            by_id[folded(record.id)].append(record)
    for rivals in by_id.values():
        if len(rivals) == 1:
            continue
        since = {record.path: view.named_since(record) or 0 for record in rivals}
        # A branch that has merged its base in sees the base's skills arrive after its own.
        holder = view.base.get(rivals[0].id) if view.base else None
        if holder and holder.status == "published" and holder.path in since:
            since[holder.path] = -1
        first, second, *_ = rivals = sorted(rivals, key=lambda record: since[record.path])
        tied = since[first.path] == since[second.path]
        for record in rivals if tied else rivals[1:]:
            other = second if record is first else first
            why = "and history cannot tell which had it first" if tied else "which had it first"
            message = f"duplicate id: `{record.id}` is also the id of {other.path}, {why}"
            yield CatalogHit(record, message, "name")


@Rule(
    id="ships-withheld-skill",
    gate="structure",
    severity="error",
    title="The skill ships files of a skill that is not published",
    why="A nested or symlinked skill is among this one's files, so publishing this one would "
    "publish it too.",
    fix="Mend the other skill, or move it out of this one.",
    owasp=("AST02",),
    flagged=[Example(files={"charts/SKILL.md": _OTHER.format("Charts!")})],
    passing=[Example(files={"charts/SKILL.md": _OTHER.format("charts")})],
    waivable=False,
).on_verdicts
def ships_withheld_skill(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records:
        for other in view.borrows.get(record.path, ()):
            hidden = record.lifecycle in IN_USE and other.lifecycle not in IN_USE
            if other.status == "withheld" or hidden:
                state = "withheld" if other.status == "withheld" else other.lifecycle
                yield CatalogHit(record, f"it ships files of {other.path}, which is {state}")


RULES = (duplicate_id, ships_withheld_skill)
