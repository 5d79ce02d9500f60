"""Fields outside the specification: the hosts', ours, and ones that nobody knows."""

import difflib
from collections.abc import Iterator

from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.structure.portability import portability
from skillpress.settings.policy import Policy
from skillpress.skill.fields import HOST_FIELDS, LIFECYCLES, OWN_FIELDS, SPEC_FIELDS
from skillpress.skill.nodes import Mapping, Scalar
from skillpress.skill.package import Skill

_KNOWN = sorted({*SPEC_FIELDS, *(key for keys in HOST_FIELDS.values() for key in keys)})
_EXPECTED = {
    "text": "text",
    "flag": "true or false",
    "integer": "a whole number",
    "words": "words with spaces between them",
    "terms": "terms with commas between them",
    "phrases": "phrases with semicolons between them",
}


@Rule(
    id="field-outside-spec",
    gate="structure",
    severity="warning",
    title="A frontmatter key is not in the specification",
    why="Strict hosts, such as claude.ai, refuse the whole skill. A key that some host defines "
    "is only a note, unless a profile names another host.",
    fix="Move it under `metadata`, as a string.",
    owasp=("AST04", "AST10"),
    flagged=[Example(front="owner: reporting")],
    passing=[Example(front="metadata:\n  owner: reporting")],
).on_skill
def field_outside_spec(skill: Skill, policy: Policy) -> Iterator[Hit]:
    profile = policy.settings.gates.profile
    for key, entry in skill.frontmatter.root.entries.items():
        hosts = [host for host, keys in HOST_FIELDS.items() if key in keys]
        if key in SPEC_FIELDS or profile in hosts:
            continue
        message, fix = f"`{key}` is not a field of the Agent Skills specification", None
        if key[:1].isspace():
            message = f"`{key.strip()}` is indented with no-break or wide spaces, so not nested"
            fix = "Indent it with plain spaces."
        elif hosts:
            message += f"; only {' and '.join(hosts)} read{'s' if len(hosts) == 1 else ''} it"
            fix = "Keep it if the skill is only for such hosts."
        elif (own := key.removeprefix("graphorin-")) in OWN_FIELDS:
            fix = f"Write it as `skillpress.{own}` under `metadata`, or run `check --fix`."
        elif close := difflib.get_close_matches(key.lower()[:64], _KNOWN, 1, 0.85):
            fix = f"Did you mean `{close[0]}`?"
        severity = "note" if hosts and profile is None else portability(policy)
        yield Hit(message, None, entry.key.start, entry.key.end, severity, fix)


@Rule(
    id="field-conflict",
    gate="structure",
    severity="warning",
    title="One field is given two different values",
    why="Skillpress reads its fields from several places and takes the first, so the other "
    "value misleads a reader.",
    fix="Keep one of them.",
    owasp=("AST04",),
    flagged=[Example(front='version: "2.0"\nmetadata:\n  version: "1.0"')],
    passing=[Example(front='metadata:\n  version: "1.0"')],
).on_skill
def field_conflict(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for declarations in skill.fields.declarations.values():
        first, *others = [it for it in declarations if it.value is not None] or declarations[:1]
        for other in others:
            if _unordered(other.value) != _unordered(first.value):
                names = ".".join(other.place), ".".join(first.place)
                message = "`{}` conflicts with `{}`, which is the one that counts".format(*names)
                yield Hit(message, None, other.entry.key.start, other.entry.key.end)


def _unordered(value: object) -> object:
    return frozenset(value) if isinstance(value, tuple) else value


@Rule(
    id="field-ignored",
    gate="structure",
    severity="warning",
    title="A Skillpress field has no effect",
    why="Its name or its value is not one that Skillpress knows. No field grants a tier or "
    "silences a rule: only the catalog's policy does.",
    fix="Correct or remove it.",
    owasp=("AST04",),
    flagged=[Example(front='metadata:\n  skillpress.tier: "4"')],
    passing=[Example(front="metadata:\n  skillpress.status: active")],
).on_skill
def field_ignored(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for name, declarations in skill.fields.declarations.items():
        for it in declarations:
            expected = _EXPECTED[OWN_FIELDS[name].shape] if it.value is None else None
            if name == "status" and str(it.value).lower() not in LIFECYCLES:
                expected = "one of " + ", ".join(LIFECYCLES)
            if expected and it.namespaced:
                message = f"`{'.'.join(it.place)}` is ignored; expected {expected}"
                yield Hit(message, None, it.entry.key.start, it.entry.key.end)
    for name, key in _our_keys(skill):
        if name not in OWN_FIELDS:
            close = difflib.get_close_matches(name[:64], list(OWN_FIELDS), 1, 0.75)
            fix = f"Did you mean `skillpress.{close[0]}`?" if close else None
            yield Hit(f"`skillpress.{name}` is not a field", None, key.start, key.end, fix=fix)


def _our_keys(skill: Skill) -> Iterator[tuple[str, Scalar]]:
    root = skill.frontmatter.root
    for place, prefix in ((("metadata",), "skillpress."), (("metadata", "skillpress"), "")):
        if (table := root.find(*place)) and isinstance(table.value, Mapping):
            for key, entry in table.value.entries.items():
                if key.startswith(prefix):
                    yield key.removeprefix(prefix), entry.key


@Rule(
    id="hidden-from-installer",
    gate="structure",
    severity="warning",
    title="The skill is marked internal",
    why="The `skills` installer passes over a skill with `metadata.internal: true`, although "
    "the catalog lists it.",
    fix="Remove the mark, or keep the skill out of the catalog with `skillpress.status: draft`.",
    owasp=("AST10",),
    flagged=[Example(front="metadata:\n  internal: true")],
    passing=[Example()],
).on_skill
def hidden_from_installer(skill: Skill, policy: Policy) -> Iterator[Hit]:
    entry = skill.frontmatter.root.find("metadata", "internal")
    if entry and entry.value.to_json() is True:
        message = "`metadata.internal` makes the `skills` installer skip this skill"
        yield Hit(message, None, entry.key.start, entry.value.end)


RULES = (field_outside_spec, field_conflict, field_ignored, hidden_from_installer)
