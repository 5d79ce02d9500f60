"""What a skill promises and relies on, against what the policy approves."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from skillpress.gates.quality.cases import CASES_FILE, CasesError, cases_of
from skillpress.gates.quality.checks import parse_check
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.settings.policy import Policy
from skillpress.skill.nodes import scalars
from skillpress.skill.package import Skill

# `Bash(git diff:*)` is one tool, for all its spaces.
_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\)?)?")
# A pattern can be slow to compile. `eval` tries them all.
_CHECKS_TRIED = 20
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def field_hit(skill: Skill, name: str, message: str) -> Hit:
    entry = skill.fields.entry(name)
    return Hit(message, None, entry.key.start, entry.value.end) if entry else Hit(message)


def _field(name: str, value: str) -> str:
    return f'metadata:\n  skillpress.{name}: "{value}"'


def _tools(skill: Skill) -> Iterator[tuple[str, str]]:
    for field in ("required-tools", "allowed-tools"):
        if (entry := skill.fields.entry(field)) and skill.fields.items(field) != ():
            for scalar in scalars(entry.value):
                yield from ((field, it) for it in _TOOL.findall(scalar.text.replace(";", " ")))


_TOOLS = '[quality]\napproved_tools = ["git", "Read"]'


@Rule(
    id="tool-unapproved",
    gate="quality",
    severity="error",
    title="A tool is not among those that the policy approves",
    why="Where `quality.approved_tools` is set, a skill may require or pre-approve no other.",
    fix="Do without the tool, or add it to `quality.approved_tools`.",
    owasp=("AST03", "AST09"),
    flagged=[Example(front=_field("required-tools", "git kubectl"), settings=_TOOLS)],
    passing=[Example(front=_field("required-tools", "git"), settings=_TOOLS)],
).on_skill
def tool_unapproved(skill: Skill, policy: Policy) -> Iterator[Hit]:
    approved = policy.settings.quality.approved_tools
    for field, tool in _tools(skill) if approved is not None else ():
        bare = re.split(r"[(<>=~]", tool)[0]
        if not any(fnmatchcase(name, it) for it in approved or () for name in (tool, bare)):
            yield field_hit(skill, field, f"{tool} is not an approved tool")


_DOCUMENTS = '[quality]\napproved_documents = ["https://wiki.corp.example/style/*"]'


@Rule(
    id="document-unapproved",
    gate="quality",
    severity="error",
    title="A reference document is not among those that the policy approves",
    why="Where `quality.approved_documents` is set, a skill may rely on no other.",
    fix="Refer to an approved document, or add this one to `quality.approved_documents`.",
    owasp=("AST05", "AST09"),
    flagged=[Example(front=_field("documents", "https://blog.example/a"), settings=_DOCUMENTS)],
    passing=[
        Example(front=_field("documents", "https://wiki.corp.example/style/a"), settings=_DOCUMENTS)
    ],
).on_skill
def document_unapproved(skill: Skill, policy: Policy) -> Iterator[Hit]:
    approved = policy.settings.quality.approved_documents
    for document in (skill.fields.items("documents") or ()) if approved is not None else ():
        climbs = ".." in re.split(r"[/\\]", document.lower().replace("%2e", "."))
        if climbs or not any(fnmatchcase(document.removeprefix("./"), it) for it in approved or ()):
            yield field_hit(skill, "documents", f"{document} is not an approved document")


@Rule(
    id="contract-invalid",
    gate="quality",
    severity="warning",
    title="A completion check or reference document cannot be used",
    why="A check that cannot be applied stops `eval`, and a missing document cannot be read.",
    fix="Correct the check, or add the document to the skill.",
    owasp=("AST04",),
    flagged=[
        Example(front=_field("completion-checks", "matches: (total")),
        Example(front=_field("documents", "references/style.md")),
    ],
    passing=[Example(front=_field("completion-checks", "contains: Total; file: *.csv"))],
).on_skill
def contract_invalid(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for text in (skill.fields.items("completion-checks") or ())[:_CHECKS_TRIED]:
        if problem := parse_check(text).problem():
            yield field_hit(skill, "completion-checks", problem)
    declared = skill.fields.declaration("documents")
    for name in (skill.fields.items("documents") or ()) if declared and declared.namespaced else ():
        path = posixpath.normpath(name.partition("#")[0])
        # A bare word may be the id of a document that is kept elsewhere.
        if "." in posixpath.basename(path) and not _ADDRESS.match(name) and path not in skill.files:
            yield field_hit(skill, "documents", f"{name} is not in the skill")


@Rule(
    id="evals-unreadable",
    gate="quality",
    severity="note",
    title="The skill's cases cannot be run",
    why="`skillpress eval` cannot measure a skill whose evals/evals.json it cannot read.",
    fix="Correct the file. docs/quality.md shows its forms.",
    owasp=("AST09",),
    flagged=[Example(files={CASES_FILE: '[{"expected_output": "a table"}]\n'})],
    passing=[Example(files={CASES_FILE: '[{"prompt": "Align a|b", "assertions": ["json"]}]\n'})],
).on_skill
def evals_unreadable(skill: Skill, policy: Policy) -> Iterator[Hit]:
    try:
        cases_of(skill)
    except CasesError as error:
        yield Hit(error.message, CASES_FILE)


RULES = (tool_unapproved, document_unapproved, contract_invalid, evals_unreadable)
