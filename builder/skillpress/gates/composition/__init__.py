"""Dependencies between skills."""

from collections import defaultdict
from collections.abc import Iterator

from skillpress.compose.closure import BOUNDS, Obstacle, Solver
from skillpress.compose.directory import Dependency, Directory
from skillpress.formats.record import IN_USE
from skillpress.gates.composition.graph import Graph, dependencies_in
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule

_CYCLE_SHOWN = 12


def _example(requires: str, *charts: str, settings: str = "") -> Example:
    """The skill requires something, and stands beside `charts`, which has these fields."""
    fields = "".join(f"  skillpress.{field}\n" for field in ("version: 1.4.0", *charts))
    other = (
        "---\nname: charts\ndescription: Draws charts. Use when a report needs a plot of numbers.\n"
        f"metadata:\n{fields}---\nPlot it.\n"
    )
    front = f"metadata:\n  skillpress.requires: {requires}"
    return Example(front=front, files={"../charts/SKILL.md": other}, settings=settings)


def _is_out_of_use(dependency: Dependency) -> bool:
    states = {it.lifecycle for it in dependency.named}
    return bool(states) and states.isdisjoint(IN_USE)


@Rule(
    id="dependency-missing",
    gate="structure",
    severity="error",
    title="No skill meets one of its requirements",
    why="It could not be planned or installed. Other tools list programs under a bare top-level "
    "`requires`, so there an entry that no skill meets is a warning, and plans only mention it.",
    fix="Correct the name or the range, or add the skill. Programs belong under `compatibility`.",
    owasp=("AST02",),
    flagged=[_example("graphs"), _example("charts>=2")],
    passing=[_example("charts>=1.2,<2"), _example("plotting", "provides: plotting")],
).on_catalog
def dependency_missing(view: CatalogView) -> Iterator[CatalogHit]:
    where = " in the folder that is built" if view.outside else ""
    foreign: dict[str, list[Dependency]] = defaultdict(list)
    for record, it in dependencies_in(view.offered):
        if it.fitting or _is_out_of_use(it):
            continue
        if it.ours or it.named:
            message = f"it requires {it.need.text}, {it.lack}{where}"
            yield CatalogHit(record, message, "requires", severity=None if it.ours else "warning")
        else:
            foreign[record.path].append(it)
    for record in view.offered:
        if entries := foreign.get(record.path):
            names = ", ".join(it.need.text for it in entries)
            message = f"it requires what no skill is called or provides{where}: {names}"
            yield CatalogHit(record, message, "requires", severity="warning")


@Rule(
    id="dependency-retired",
    gate="structure",
    severity="error",
    title="It requires a skill that is retired, a draft or switched off",
    why="The catalog has nothing to install for that skill. Under a bare top-level `requires`, "
    "which may mean a program of the same name, this is a warning.",
    fix="Require its replacement, or retire this skill too.",
    owasp=("AST02", "AST07"),
    flagged=[_example("charts", "status: retired")],
    passing=[_example("charts", "status: deprecated")],
).on_catalog
def dependency_retired(view: CatalogView) -> Iterator[CatalogHit]:
    for record, it in dependencies_in(view.offered):
        if not it.fitting and _is_out_of_use(it):
            message = f"it requires {it.need.text}, {it.lack}"
            yield CatalogHit(record, message, "requires", severity=None if it.ours else "warning")


@Rule(
    id="dependency-cycle",
    gate="structure",
    severity="error",
    title="Skills require each other",
    why="No order puts each of them after what it needs.",
    fix="Turn one requirement into `composes-with`, or move what both need to a new skill.",
    owasp=("AST02",),
    flagged=[_example("charts", "requires: tables")],
    passing=[_example("charts", "composes-with: tables")],
).on_verdicts
def dependency_cycle(view: CatalogView) -> Iterator[CatalogHit]:
    for cycle in Graph(view.offered).cycles():
        for start, record in enumerate(cycle):
            shown = range(start, start + min(len(cycle), _CYCLE_SHOWN))
            ids = [cycle[place % len(cycle)].id for place in shown]
            ids += [f"({len(cycle) - len(ids):,} more)"] if len(cycle) > len(ids) else []
            path = " → ".join([*ids, record.id])
            yield CatalogHit(record, f"its dependencies form a cycle: {path}", "requires")


@Rule(
    id="dependency-withheld",
    gate="structure",
    severity="error",
    title="It requires a skill that is withheld",
    why="It would not work without that skill, and its users would look for a copy elsewhere.",
    fix="Mend the other skill, or stop requiring it.",
    owasp=("AST02",),
    flagged=[_example("charts", "requires: graphs")],
    passing=[_example("charts")],
    waivable=False,
).on_verdicts
def dependency_withheld(view: CatalogView) -> Iterator[CatalogHit]:
    for record, it in Graph(view.offered).stranded():
        message = f"it requires {it.need.text}, but {it.fitting[0].path} is withheld"
        yield CatalogHit(record, message, "requires")


@Rule(
    id="dependency-higher-tier",
    gate="capability",
    severity="warning",
    title="It requires a skill of a higher tier",
    why="Its instructions could direct scripts and network access that its own tier denies it. "
    "`plan` and `install` take the other skill only if the user names it too.",
    fix="Have this skill signed by a publisher of that tier, or use `composes-with`.",
    owasp=("AST03",),
    flagged=[_example("charts", settings='[trust]\nfirst_party = ["skills/charts"]\n')],
    passing=[_example("charts", settings='[trust]\nfirst_party = ["skills/tables"]\n')],
).on_catalog
def dependency_higher_tier(view: CatalogView) -> Iterator[CatalogHit]:
    for record, it in dependencies_in(view.offered):
        other = min(it.fitting, key=lambda skill: skill.tier, default=record)
        if other.tier > record.tier:
            message = (
                f"at tier {record.tier}, it requires {other.id}, of the higher tier {other.tier}"
            )
            yield CatalogHit(record, message, "requires")


@Rule(
    id="dependency-unplannable",
    gate="structure",
    severity="warning",
    title="Its dependencies conflict, or are too many",
    why=f"No plan can hold it. A plan has at most {BOUNDS.skills} skills, in chains at most "
    f"{BOUNDS.depth} deep.",
    fix="Remove the conflict or one of the requirements.",
    owasp=("AST02",),
    flagged=[_example("charts", "conflicts: tables")],
    passing=[_example("charts", "conflicts: tables<1")],
).on_catalog
def dependency_unplannable(view: CatalogView) -> Iterator[CatalogHit]:
    askers = [it for it in view.offered if it.composition.requires and it.usable]
    everyone = {it.id for it in view.offered}
    solver = Solver(Directory.of(view.offered if askers else ()), {}, everyone, BOUNDS)
    for record in askers:
        found = solver.close(record)
        if isinstance(found, Obstacle) and found.cause in ("conflict", "limit"):
            yield CatalogHit(record, found.reason, "requires")


RULES = (
    dependency_missing,
    dependency_retired,
    dependency_cycle,
    dependency_withheld,
    dependency_higher_tier,
    dependency_unplannable,
)
