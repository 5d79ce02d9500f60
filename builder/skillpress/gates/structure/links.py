"""Relative links in a skill's Markdown."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from skillpress.formats.findings import Severity
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.structure.portability import portability
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill
from skillpress.skill.references import Reference, references

_FORMS = {"references/forms.md": "# Forms\n"}


def _link_depths(skill: Skill) -> dict[str, int]:
    """How many links lead from SKILL.md to each file that can be reached."""
    targets = defaultdict(list)
    for reference in skill.analysis(references):
        targets[reference.file.path].append(reference.path)
    depths, queue = {skill.entry_name: 0}, [skill.entry_name]
    for path in queue:
        for target in targets[path]:
            if target not in depths:
                depths[target] = depths[path] + 1
                queue.append(target)
    return depths


def _in_state(skill: Skill, state: str) -> Iterator[Reference]:
    return (reference for reference in skill.analysis(references) if reference.state == state)


def _hit(skill: Skill, reference: Reference, message: str, severity: Severity = "warning") -> Hit:
    # A file that no link leads to is often a template, whose links are meant for another place.
    if reference.file.path not in skill.analysis(_link_depths):
        severity = "note"
    return Hit(message, reference.file, reference.link.start, reference.link.end, severity)


@Rule(
    id="link-broken",
    gate="structure",
    severity="warning",
    title="A link leads to no file",
    why="An agent that follows it finds nothing, and goes on without what the author meant it "
    "to read.",
    fix="Add the file to the skill, or correct the link.",
    owasp=("AST04",),
    flagged=[Example(body="See [the forms](references/forms.md).")],
    passing=[Example(body="See [the forms](references/forms.md).", files=_FORMS)],
).on_skill
def link_broken(skill: Skill, policy: Policy) -> Iterator[Hit]:
    if any(gap.kind == "over-limit" for gap in skill.gaps):
        return
    by_name = {posixpath.basename(path): path for path in skill.files}
    for reference in _in_state(skill, "broken"):
        message = f"{reference.path} is not in the skill"
        if elsewhere := by_name.get(posixpath.basename(reference.path)):
            message += f"; there is {elsewhere}"
        # `[title](url)` shows a format to follow.
        names_a_file = "." in reference.path or "/" in reference.link.target
        yield _hit(skill, reference, message, "warning" if names_a_file else "note")


@Rule(
    id="link-case",
    gate="structure",
    severity="warning",
    title="A link spells a file's name differently",
    why="Another letter case, or a backslash, works on the author's machine and fails on Linux.",
    fix="Spell the link as the file is named. `skillpress check --fix` does it.",
    owasp=("AST10",),
    flagged=[Example(body="See [the forms](references/FORMS.md).", files=_FORMS)],
    passing=[Example(body="See [the forms](references/forms.md#top).", files=_FORMS)],
).on_skill
def link_case(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for reference in _in_state(skill, "wrong-case"):
        message = f"the link says {reference.link.target}, but the file is {reference.path}"
        yield _hit(skill, reference, message, portability(policy))


@Rule(
    id="link-outside",
    gate="structure",
    severity="warning",
    title="A link leaves the skill",
    why="Only the skill's own folder is installed and scanned, so the link breaks, or leads to "
    "something that nobody checked.",
    fix="Copy or symlink the file into the skill, or name that skill in `skillpress.requires`.",
    owasp=("AST05", "AST10"),
    flagged=[Example(body="Follow [the style guide](../../docs/style.md).")],
    passing=[Example(body="Follow [the forms](./references/forms.md).", files=_FORMS)],
).on_skill
def link_outside(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for reference in _in_state(skill, "outside"):
        yield _hit(skill, reference, f"{reference.link.target} is outside the skill's folder")


@Rule(
    id="link-chain",
    gate="structure",
    severity="note",
    title="A file is several links away from SKILL.md",
    why="The specification advises references one level deep: agents seldom follow a chain.",
    fix="Link to the file from SKILL.md.",
    owasp=("AST04",),
    flagged=[
        Example(
            body="See [forms](forms.md).",
            files={"forms.md": "See [cells](cells.md).\n", "cells.md": "# Cells\n"},
        )
    ],
    passing=[Example(body="See [the forms](references/forms.md).", files=_FORMS)],
).on_skill
def link_chain(skill: Skill, policy: Policy) -> Iterator[Hit]:
    far = [
        path
        for path, depth in skill.analysis(_link_depths).items()
        if depth > 1 and path in skill.files and skill.files[path].is_markdown
    ]
    if unnamed := [path for path in far if posixpath.basename(path) not in skill.skill_md.text]:
        others = f" and {len(unnamed) - 1} more" if len(unnamed) > 1 else ""
        yield Hit(f"only a chain of links leads to {unnamed[0]}{others}")


RULES = (link_broken, link_case, link_outside, link_chain)
