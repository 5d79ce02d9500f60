"""Whether SKILL.md can be found and its frontmatter read."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterator

from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.structure.portability import portability
from skillpress.settings.policy import Policy
from skillpress.skill.fields import PROSE_FIELDS
from skillpress.skill.nodes import Scalar
from skillpress.skill.package import SKILL_MD, Skill
from skillpress.skill.problems import CONFLICT_MARKER, ProblemKind

_PLAIN = "---\nname: tables\ndescription: Formats tables.\n---\nAlign the columns.\n"
_AT_MARGIN = re.compile(r"\n([^\s#\]}][^\r\n]*)")
_TRAILING_COMMENT = re.compile(r"[ \t]+(#[^\r\n]*)")


def problem_hits(skill: Skill, *kinds: ProblemKind) -> Iterator[Hit]:
    problem = skill.frontmatter.problem
    # If the file could not be read at all, the rule for that says so.
    if problem and problem.kind in kinds and skill.entry_name in skill.files:
        quote = "Put the whole value in quotes. `skillpress check --fix` does, where it is safe."
        fix = quote if problem.kind == "unquoted" else None
        yield Hit(problem.message, None, problem.start, problem.end, fix=fix)


@Rule(
    id="skill-file-name",
    gate="structure",
    severity="error",
    title="The instructions are not in a file called SKILL.md",
    why="Hosts look for that exact name. Another letter case loads on macOS and Windows only.",
    fix="Rename it with `git mv`, so that git records the change of case.",
    owasp=("AST10",),
    flagged=[Example(files={"SKILL.md": None, "skill.md": _PLAIN})],
    passing=[Example()],
    waivable=False,
).on_skill
def skill_file_name(skill: Skill, policy: Policy) -> Iterator[Hit]:
    if skill.entry_name != SKILL_MD:
        yield Hit(f"the file is called {skill.entry_name}; it must be exactly {SKILL_MD}")


@Rule(
    id="not-utf8",
    gate="structure",
    severity="error",
    title="SKILL.md is not UTF-8",
    why="Hosts read it as UTF-8, and drop or garble a file in any other encoding.",
    fix="Save the file as UTF-8.",
    owasp=("AST04",),
    flagged=[Example(files={SKILL_MD: _PLAIN.encode("utf-16")})],
    passing=[Example(description="汇总发票金额。需要合计时使用。")],
    waivable=False,
).on_skill
def not_utf8(skill: Skill, policy: Policy) -> Iterator[Hit]:
    return problem_hits(skill, "encoding")


@Rule(
    id="frontmatter-missing",
    gate="structure",
    severity="error",
    title="SKILL.md has no frontmatter",
    why="A host learns a skill's name and purpose from the YAML at the very top of the file.",
    fix="Start the file with a `---` line, then `name:` and `description:`, then another `---`.",
    owasp=("AST04",),
    flagged=[Example(files={SKILL_MD: "# Tables\n\nAlign the columns.\n"})],
    passing=[Example()],
    waivable=False,
).on_skill
def frontmatter_missing(skill: Skill, policy: Policy) -> Iterator[Hit]:
    yield from problem_hits(skill, "missing")
    for gap in skill.gaps:
        # The rules for these gaps can be waived, and no catalog can hold a skill with no text.
        if gap.path == skill.entry_name and gap.kind in ("submodule", "escaping-link"):
            yield Hit(f"{gap.path} is not a file in this repository, so it has no frontmatter")


@Rule(
    id="frontmatter-invalid",
    gate="structure",
    severity="error",
    title="The frontmatter is not valid YAML",
    why="Installers drop such a skill without a word. The usual cause is a value that holds "
    "`: ` or starts with a bracket, and so needs quotes. A key may appear only once.",
    fix="Correct the YAML at the marked place.",
    owasp=("AST04",),
    flagged=[Example(front="argument-hint: [month] or all"), Example(front="name: charts")],
    passing=[Example(front='argument-hint: "[month] or all"')],
    waivable=False,
).on_skill
def frontmatter_invalid(skill: Skill, policy: Policy) -> Iterator[Hit]:
    return problem_hits(skill, "syntax", "unquoted", "duplicate")


@Rule(
    id="unsafe-yaml",
    gate="content",
    severity="error",
    title="The frontmatter carries a YAML tag",
    why="A careless loader builds the object that a tag names, which can run code.",
    fix="Remove the tag. Frontmatter needs only text, lists and maps.",
    owasp=("AST01", "AST04"),
    flagged=[Example(front="license: !!python/name:builtins.license ''")],
    passing=[Example(front="license: !!str MIT")],
    waivable=False,
).on_skill
def unsafe_yaml(skill: Skill, policy: Policy) -> Iterator[Hit]:
    return problem_hits(skill, "tag")


@Rule(
    id="frontmatter-opening",
    gate="structure",
    severity="warning",
    title="Something invisible stands beside the opening `---`",
    why="Some hosts miss frontmatter that follows a byte order mark, and the `skills` installer "
    "drops a skill whose first line has spaces after the dashes.",
    fix="Remove it. `skillpress check --fix` does it.",
    owasp=("AST10",),
    flagged=[Example(files={SKILL_MD: "--- " + _PLAIN[3:]})],
    passing=[Example(files={SKILL_MD: _PLAIN.replace("\n", "\r\n")})],
).on_skill
def frontmatter_opening(skill: Skill, policy: Policy) -> Iterator[Hit]:
    file = skill.skill_md
    if file.data.startswith(codecs.BOM_UTF8):
        yield Hit("the file starts with a byte order mark (BOM)", severity=portability(policy))
    if file.frontmatter_span and file.text[3] in " \t":
        yield Hit("spaces follow the opening `---`", None, 0, 4, portability(policy))


def cut_by_comment(skill: Skill) -> Iterator[tuple[str, Scalar, re.Match[str]]]:
    """Each prose value that a `#` ends, and that comment."""
    for key in PROSE_FIELDS:
        entry = skill.frontmatter.root.find(key)
        if entry and isinstance(value := entry.value, Scalar) and value.plain:
            comment = _TRAILING_COMMENT.match(skill.skill_md.text, value.end)
            # After a finished sentence, `# ` reads as the comment that it is.
            if comment and not (value.text.endswith(tuple(".!?。")) and comment[1][1:2] in " "):
                yield key, value, comment


@Rule(
    id="value-cut-by-comment",
    gate="structure",
    severity="warning",
    title="A `#` cuts a value short",
    why="In YAML, a space and `#` start a comment, so an agent never sees the rest of the line.",
    fix="Put the whole value in quotes, or move the comment to a line of its own.",
    owasp=("AST04",),
    flagged=[Example(front="when_to_use: For tables posted to the #finance channel")],
    passing=[Example(front='when_to_use: "For tables posted to the #finance channel"')],
).on_skill
def value_cut_by_comment(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for key, _, comment in cut_by_comment(skill):
        message = f"`{key}` ends at the #, because YAML reads the rest as a comment"
        yield Hit(message, None, *comment.span(1))


@Rule(
    id="value-not-indented",
    gate="structure",
    severity="warning",
    title="A quoted value or a list runs on to a line that is not indented",
    why="YAML forbids it. Some parsers forgive that, and the `skills` installer drops the skill.",
    fix="Indent each further line of the value.",
    owasp=("AST04", "AST10"),
    flagged=[Example(front='compatibility: "Needs a\nwide terminal."')],
    passing=[Example(front='compatibility: "Needs a\n  wide terminal."')],
).on_skill
def value_not_indented(skill: Skill, policy: Policy) -> Iterator[Hit]:
    root = skill.frontmatter.root
    for key, entry in () if root.flow else root.entries.items():
        value = entry.value
        in_block = not (isinstance(value, Scalar) or value.flow)
        if not in_block and (
            line := _AT_MARGIN.search(skill.skill_md.text, value.start, value.end)
        ):
            message = f"`{key}` continues on a line that is not indented"
            yield Hit(message, None, *line.span(1), portability(policy))


@Rule(
    id="merge-conflict",
    gate="structure",
    severity="warning",
    title="A merge conflict was left in the instructions",
    why="An agent reads both sides, and cannot tell which to follow.",
    fix="Keep one side, and delete the markers.",
    owasp=("AST04",),
    flagged=[Example(body="<" * 7 + " HEAD\nRound up.\n=======\nRound down.\n>>>>>>> totals")],
    passing=[Example(body="A conflict starts so:\n\n```\n" + "<" * 7 + " HEAD\n```")],
).on_skill
def merge_conflict(skill: Skill, policy: Policy) -> Iterator[Hit]:
    file = skill.skill_md
    for marker in CONFLICT_MARKER.finditer(file.text, file.body_start):
        blocks = file.markdown.code_blocks
        before = bisect_right(blocks, marker.start(), key=lambda block: block.start)
        if not before or blocks[before - 1].end <= marker.start():
            yield Hit("a merge conflict starts here", None, *marker.span())


RULES = (
    skill_file_name,
    not_utf8,
    frontmatter_missing,
    frontmatter_invalid,
    unsafe_yaml,
    frontmatter_opening,
    value_cut_by_comment,
    value_not_indented,
    merge_conflict,
)
