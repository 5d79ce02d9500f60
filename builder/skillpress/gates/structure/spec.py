"""What the Agent Skills specification asks of its own fields, and of the body."""

import difflib
import unicodedata
from collections.abc import Iterator

from skillpress.base.text import estimate_tokens
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.structure.portability import portability
from skillpress.settings.policy import Policy
from skillpress.skill.fields import COMPATIBILITY_LENGTH, DESCRIPTION_LENGTH, NAME_LENGTH
from skillpress.skill.nodes import Entry, Mapping, Node, Scalar, Sequence
from skillpress.skill.package import SKILL_MD, Skill
from skillpress.skill.plugins import as_name

_NAME_BYTES = 3 * NAME_LENGTH
ADVISED_LINES = 500
ADVISED_TOKENS = 5000
_CLAUDE_CODE_LISTING = 1536


def _with_header(header: str, body: str = "Align the columns.\n") -> Example:
    return Example(files={SKILL_MD: f"---\n{header}\n---\n{body}"})


def _named(name: str) -> Example:
    return _with_header(f"name: {name}\ndescription: Formats tables.")


@Rule(
    id="required-field",
    gate="structure",
    severity="error",
    title="The name or the description is missing",
    why="The specification requires both, as text, and installers drop a skill that lacks one.",
    fix="Add it to the frontmatter. A description says what the skill does and when to use it.",
    owasp=("AST04",),
    flagged=[_with_header("name: tables")],
    passing=[Example()],
    waivable=False,
).on_skill
def required_field(skill: Skill, policy: Policy) -> Iterator[Hit]:
    root = skill.frontmatter.root
    for key in () if skill.frontmatter.problem else ("name", "description"):
        entry = root.find(key)
        alike = next((it.key for it in root.entries.values() if it.key.text.lower() == key), None)
        if entry is None and alike:
            message = f"`{alike.text}` must be in lower case: `{key}`"
            yield Hit(message, None, alike.start, alike.end)
        elif entry is None:
            close = difflib.get_close_matches(key, list(root.entries), 1, 0.75)
            typo = f"; is `{close[0]}` meant to be it?" if close else ""
            yield Hit(f"the frontmatter has no `{key}`{typo}")
        elif not isinstance(entry.value, Scalar):
            message = f"`{key}` must be text, not {_kind(entry.value)}; quote it if it is text"
            yield Hit(message, None, entry.value.start, entry.value.end)
        elif not skill.fields.text(key):
            cut = skill.skill_md.text[entry.key.end :].lstrip(": \t").startswith("#")
            why = ", because a # starts a comment; quote the value" if cut else ""
            yield Hit(f"`{key}` is empty{why}", None, entry.key.start, entry.key.end)


def name_fault(name: str) -> str | None:
    if len(name) > NAME_LENGTH:
        return f"is {len(name)} characters long; the limit is {NAME_LENGTH}"
    if len(name.encode(errors="replace")) > _NAME_BYTES:
        return "is too long to be a file's name"
    if name != name.lower():
        return "has capital letters"
    if odd := next((char for char in name if not (char.isalnum() or char == "-")), None):
        return "has a space" if odd == " " else f"has the character {odd!r}"
    if name.startswith("-") or name.endswith("-") or "--" in name:
        return "starts or ends with a hyphen, or has two in a row"
    return None


def _name_entry(skill: Skill) -> Entry | None:
    return skill.frontmatter.root.find("name") if skill.fields.text("name") else None


@Rule(
    id="name-invalid",
    gate="structure",
    severity="error",
    title="The name is not usable",
    why="The name becomes a folder, a URL and a command. The `skills` installer silently drops "
    "a skill whose name breaks the specification.",
    fix="Use up to 64 lower-case letters and digits, with single hyphens between words.",
    owasp=("AST04",),
    flagged=[_named("Table Formatter"), _named("../tables")],
    passing=[_named("reports/tables")],
    waivable=False,
).on_skill
def name_invalid(skill: Skill, policy: Policy) -> Iterator[Hit]:
    if (entry := _name_entry(skill)) and (fault := name_fault(skill.name)):
        slug = as_name(skill.name)
        fix = f"Use lower-case letters, digits and hyphens, such as `{slug}`." if slug else None
        if slug and slug == skill.folder_name:
            fix = f"Call it `{slug}`, as its folder is. `skillpress check --fix` does it."
        yield Hit(f"the name {fault}", None, entry.value.start, entry.value.end, fix=fix)


@Rule(
    id="name-not-portable",
    gate="structure",
    severity="warning",
    title="The name does not work on every host",
    why="The specification ties the name to the folder, and some hosts refuse a mismatch or "
    "letters outside a to z. Others load the skill under one name and call it by the other.",
    fix="Give the folder and `name` the same name, in a to z, digits and hyphens.",
    owasp=("AST04", "AST10"),
    flagged=[_named("table-formatter"), _named("reports/tables")],
    passing=[Example()],
).on_skill
def name_not_portable(skill: Skill, policy: Policy) -> Iterator[Hit]:
    entry, folder = _name_entry(skill), skill.folder_name
    if entry is None or name_fault(skill.name):
        return
    span = entry.value.start, entry.value.end
    if skill.name != skill.fields.text("name"):
        message = (
            f"the specification allows no `/` or `:` in a name; it is listed as `{skill.name}`"
        )
        yield Hit(message, None, *span, portability(policy, ("claude-code",)))
    elif folder and unicodedata.normalize("NFKC", folder) != unicodedata.normalize(
        "NFKC", skill.name
    ):
        message = f"the name `{skill.name}` differs from its folder, `{folder}`"
        yield Hit(message, None, *span, portability(policy, ("claude-code",)))
    if not skill.name.isascii():
        yield Hit("the name has letters outside a to z", None, *span, portability(policy))


@Rule(
    id="field-too-long",
    gate="structure",
    severity="warning",
    title="A field is longer than hosts accept",
    why="The specification allows 1,024 characters for `description` and 500 for "
    "`compatibility`. Strict hosts refuse more, and others cut the text off.",
    fix="Shorten it, and move the detail into the body.",
    owasp=("AST04", "AST10"),
    flagged=[Example(front="compatibility: " + " ".join(["Needs a wide terminal."] * 23))],
    passing=[Example(front="compatibility: Needs a wide terminal.")],
).on_skill
def field_too_long(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for key, limit in (
        ("description", DESCRIPTION_LENGTH),
        ("compatibility", COMPATIBILITY_LENGTH),
    ):
        entry, text = skill.frontmatter.root.find(key), skill.fields.text(key) or ""
        units, listed = utf16_length(text), len(text) + len(skill.fields.text("when_to_use") or "")
        if entry is None:
            continue
        span = entry.key.start, entry.key.end
        if units > limit:
            size = f"{len(text):,} characters" if len(text) > limit else f"{units:,} UTF-16 units"
            message = f"`{key}` is {size} long; the limit is {limit:,}"
            yield Hit(message, None, *span, portability(policy))
        elif key == "description" and listed > _CLAUDE_CODE_LISTING:
            message = (
                f"`description` and `when_to_use` are {listed:,} characters together; "
                f"Claude Code cuts them at {_CLAUDE_CODE_LISTING:,}"
            )
            yield Hit(message, None, *span, portability(policy))


def utf16_length(text: str) -> int:
    """Length as JavaScript, and so the common installer, counts it."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


@Rule(
    id="field-type",
    gate="structure",
    severity="warning",
    title="A field is not the text that the specification asks for",
    why="Every value must be a string, and `metadata` a flat map of strings. Unquoted, `1.10` is "
    "the number 1.1, and the `skills` installer drops a skill whose name is a number.",
    fix="Write the value as a string in quotes. `skillpress check --fix` quotes numbers and flags.",
    owasp=("AST04", "AST10"),
    flagged=[Example(front="metadata:\n  version: 1.10")],
    passing=[Example(front='metadata:\n  version: "1.10"')],
).on_skill
def field_type(skill: Skill, policy: Policy) -> Iterator[Hit]:
    root = skill.frontmatter.root
    for key in ("name", "description", "license", "compatibility", "allowed-tools"):
        entry = root.find(key)
        reported_as_missing = key in ("name", "description") and not skill.fields.text(key)
        if entry and not reported_as_missing:
            forgiving = ("claude-code",) if key == "allowed-tools" else ()
            yield from _unless_string(key, entry, policy, forgiving)
    if (metadata := root.find("metadata")) is None:
        return
    if not isinstance(metadata.value, Mapping):
        message = f"`metadata` is {_kind(metadata.value)}; expected a map of strings"
        yield Hit(message, None, metadata.key.start, metadata.key.end, portability(policy))
        return
    for key, entry in metadata.value.entries.items():
        forgiving_hosts = ("claude-code", "openclaw", "hermes")
        yield from _unless_string(f"metadata.{key}", entry, policy, forgiving_hosts)


def _unless_string(
    label: str, entry: Entry, policy: Policy, forgiven_by: tuple[str, ...]
) -> Iterator[Hit]:
    if not (isinstance(entry.value, Scalar) and entry.value.is_string):
        message = f"`{label}` is {_kind(entry.value)}; expected a string"
        severity = portability(policy, forgiven_by)
        yield Hit(message, None, entry.key.start, max(entry.key.end, entry.value.end), severity)


def _kind(node: Node) -> str:
    if isinstance(node, Scalar):
        if node.is_string or node.is_null:
            return "text" if node.is_string else "empty"
        return "a flag" if isinstance(node.to_json(), bool) else "a number"
    return "a list" if isinstance(node, Sequence) else "a map"


@Rule(
    id="body-size",
    gate="structure",
    severity="note",
    title="The instructions are empty or very long",
    why="An agent loads the whole body whenever it uses the skill. The specification advises "
    "under 500 lines and 5,000 tokens.",
    fix="Keep the steps in SKILL.md, and move reference material to files that it links to.",
    owasp=("AST04",),
    flagged=[_with_header("name: tables\ndescription: Formats tables.", body="")],
    passing=[Example()],
).on_skill
def body_size(skill: Skill, policy: Policy) -> Iterator[Hit]:
    if skill.frontmatter.problem:
        return
    body = skill.skill_md.body
    lines, tokens = body.count("\n"), estimate_tokens(body)
    if not body.strip():
        yield Hit("no instructions follow the frontmatter", severity="warning", fix="Write them.")
    elif lines > ADVISED_LINES or tokens > ADVISED_TOKENS:
        yield Hit(f"the instructions are {lines:,} lines and about {tokens:,} tokens long")


RULES = (required_field, name_invalid, name_not_portable, field_too_long, field_type, body_size)
