"""Will an agent pick the right skill? The audit's strongest signals, which need no index."""

from collections.abc import Iterator

from skillpress.gates.rule import CatalogHit, CatalogView, Example, Hit, Rule
from skillpress.search import wording
from skillpress.search.cards import listing
from skillpress.search.duplicates import near_duplicates
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill


def _at_description(skill: Skill, message: str) -> Iterator[Hit]:
    if entry := skill.fields.entry("description"):
        yield Hit(message, start=entry.value.start, end=entry.value.end)


@Rule(
    id="description-thin",
    gate="quality",
    severity="warning",
    title="The description says little more than the name",
    why="An agent chooses a skill by its name and description alone. With nothing there to match "
    "a request, the skill is passed over.",
    fix="Say what the skill does and when to use it, in the words that a user would type.",
    owasp=("AST04",),
    flagged=[Example(description="A powerful helper for tables.")],
    passing=[
        Example(description="Aligns Markdown columns."),
        Example(description="对齐表格的各列"),
    ],
).on_skill
def description_thin(skill: Skill, _: Policy) -> Iterator[Hit]:
    text = f"{skill.description}. {skill.fields.text('when_to_use') or ''}"
    is_chosen_by_model = skill.description and not skill.fields.flag("disable-model-invocation")
    if is_chosen_by_model and wording.is_thin(skill.name, text):
        yield from _at_description(skill, "the description adds almost nothing to the name")


@Rule(
    id="description-stuffed",
    gate="quality",
    severity="warning",
    title="The description reaches for requests that are not its own",
    why="Repeated or piled-up keywords, and a claim on every request, take queries from the skills "
    "that would answer them.",
    fix="Describe the job in sentences, and keep only the phrases that it really answers.",
    owasp=("AST04",),
    flagged=[
        Example(description="Formats tables for reports. Use this skill for every request."),
        Example(description="Report tables, report grids, best report, report maker, report."),
    ],
    passing=[Example(description="Formats tables. Use for any request that has a ragged table.")],
).on_skill
def description_stuffed(skill: Skill, _: Policy) -> Iterator[Hit]:
    fields = skill.fields
    text = f"{skill.description} {fields.text('when_to_use') or ''}"
    keywords = [k for name in ("triggers", "keywords", "tags") for k in fields.items(name) or ()]
    if problem := wording.stuffing(text, keywords):
        yield from _at_description(skill, problem)


def _sibling(description: str) -> Example:
    return Example(
        files={"../grids/SKILL.md": f"---\nname: grids\ndescription: {description}\n---\nAlign.\n"}
    )


@Rule(
    id="description-duplicate",
    gate="quality",
    severity="warning",
    title="Two skills have nearly the same description",
    why="An agent cannot tell them apart, so each wins about half of the other's requests.",
    fix="Merge them, deprecate one, or say in each what the other is for. "
    "`skillpress audit --fix-plan` lists the words that they share.",
    owasp=("AST04",),
    flagged=[_sibling("Formats tables for reports. Use when a report needs an aligned table.")],
    passing=[_sibling("Lays out CSS grids. Use when a page needs responsive columns.")],
).on_survivors
def description_duplicate(view: CatalogView) -> Iterator[CatalogHit]:
    # The message names the twin, so both must be published.
    rivals = [
        record
        for record in view.offered
        if record.usable and record.lifecycle == "active" and record.model_invocable
    ]
    twins = near_duplicates([(record.name, listing(record)) for record in rivals])
    for number, (twin, overlap) in sorted(twins.items()):
        message = (
            f"the description shares {overlap:.0%} of its words with that of {rivals[twin].id}"
        )
        yield CatalogHit(rivals[number], message, field="description")


RULES = (description_thin, description_stuffed, description_duplicate)
