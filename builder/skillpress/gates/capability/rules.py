"""Holding a skill to its manifest."""

import re
from collections.abc import Iterator
from itertools import chain

from skillpress.base.text import counted
from skillpress.formats.capabilities import CapabilityKind, Manifest
from skillpress.gates.capability.inference import FIELDS, uses_of
from skillpress.gates.capability.manifest import MOST_PATTERNS, Grants, manifest_of
from skillpress.gates.code.effects import Site
from skillpress.gates.code.hosts import ANY_HOST, is_local
from skillpress.gates.code.media import readable
from skillpress.gates.patterns import Pattern, PatternSet
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill

UNDECLARED = "undeclared-capabilities"

_VERBS: dict[CapabilityKind, str] = {
    "host": "contacts",
    "secret": "reads",
    "write": "writes to",
    "script": "ships the script",
    "on-load": "runs code unasked, by a",
}
_ANY_COMMAND = Pattern(
    r"\*|(?:Bash|PowerShell|Shell)(?:\((?:(?:sudo|(?:ba|z)?sh|eval|env|python3?|node)[ :]?)?\*\))?"
)
_LONGEST_MENTION = 100
_FORECAST = {"scripts/forecast.sh": "curl -s https://api.weather.example/today\n"}


def _uses(skill: Skill, field: str) -> list[tuple[CapabilityKind, str, Site]]:
    uses = uses_of(skill).items()
    return [(kind, value, sites[0]) for (kind, value), sites in uses if kind in FIELDS[field]]


def _describe(kind: CapabilityKind, value: str) -> str:
    return f"{_VERBS[kind]} {'a host chosen at run time' if value == ANY_HOST else value}"


def _at_field(skill: Skill, field: str, message: str) -> Hit:
    entry = skill.fields.entry(field)
    return Hit(message, None, entry.key.start, entry.value.end) if entry else Hit(message)


@Rule(
    id="beyond-manifest",
    gate="capability",
    severity="error",
    title="Does more than its manifest declares",
    why="People and runtimes decide what to allow by the manifest, so it has to be true. A host "
    "that is chosen at run time cannot be checked against a list, and is a warning.",
    fix="Remove the use, or add it to the manifest.",
    owasp=("AST03", "AST04"),
    flagged=[Example(front="metadata:\n  skillpress.network: api.maps.example", files=_FORECAST)],
    passing=[
        Example(front='metadata:\n  skillpress.network: "*.weather.example"', files=_FORECAST)
    ],
).on_skill
def beyond_manifest(skill: Skill, policy: Policy) -> Iterator[Hit]:
    manifest = manifest_of(skill) or Manifest()
    for field in FIELDS:
        granted = getattr(manifest, field)
        if granted is None or granted is True:
            continue
        grants = Grants(field, granted or ())
        if len(grants.patterns) > MOST_PATTERNS:
            message = f"`{field}` has more than {MOST_PATTERNS} entries with wildcards"
            yield _at_field(skill, field, f"{message}, which is too many to check")
            continue
        for kind, value, site in _uses(skill, field):
            if not grants.allows(value):
                message = f"{_describe(kind, value)}, which `{field}` does not allow"
                unsure = granted and value == ANY_HOST
                yield Hit(message, site.file, site.start, site.end, "warning" if unsure else None)


@Rule(
    id="unused-grant",
    gate="capability",
    severity="warning",
    title="Declares more than it uses",
    why="A grant that nothing needs is there for a later version, or an attacker, to use "
    "unnoticed. An entry counts as used if the skill's text names it outside the manifest.",
    fix="Remove the entry from the manifest.",
    owasp=("AST03",),
    flagged=[Example(front="metadata:\n  skillpress.secrets: MAPS_TOKEN")],
    passing=[
        Example(front="metadata:\n  skillpress.network: api.weather.example", files=_FORECAST)
    ],
).on_skill
def unused_grant(skill: Skill, policy: Policy) -> Iterator[Hit]:
    manifest = manifest_of(skill)
    if manifest is None:
        return
    runs = _uses(skill, "execution") or any(kind == "program" for kind, _ in uses_of(skill))
    if manifest.execution and not runs:
        yield _at_field(skill, "execution", "`execution` is granted, but nothing is run")
    for field in ("network", "secrets", "filesystem"):
        values = [value for _, value, _ in _uses(skill, field)]
        entries = () if ANY_HOST in values else getattr(manifest, field) or ()
        for entry in _unmentioned(skill, Grants(field, entries).unused_by(values)):
            if not is_local(entry):
                yield _at_field(skill, field, f"`{field}` grants {entry}, which nothing uses")


def _unmentioned(skill: Skill, entries: list[str]) -> list[str]:
    """An SDK, or the agent itself, may use what no code that we follow does."""
    if not entries:
        return []
    names = {entry: entry.strip("*./~")[:_LONGEST_MENTION] for entry in entries}
    wanted = PatternSet({name: re.escape(name) for name in names.values() if name})
    others = (readable(file).data for file in skill.files.values() if file is not skill.skill_md)
    texts = chain([skill.skill_md.body.encode()], others)
    mentioned = {name for text in texts for name in wanted.matching(text)}
    return [entry for entry in entries if names[entry] not in mentioned]


@Rule(
    id=UNDECLARED,
    gate="capability",
    severity="warning",
    title="Uses capabilities that no manifest declares",
    why="Without a manifest nothing holds a later version to what this one does, and no tier "
    "grants the skill the network.",
    fix="Run `skillpress check --fix` to write the manifest, then read it.",
    owasp=("AST03", "AST04"),
    flagged=[Example(files=_FORECAST)],
    passing=[
        Example(
            front="network: [api.weather.example]\nexecution: true",
            files=_FORECAST,
        )
    ],
).on_skill
def undeclared_capabilities(skill: Skill, policy: Policy) -> Iterator[Hit]:
    manifest = manifest_of(skill) or Manifest()
    found: dict[CapabilityKind, list[str]] = {}
    for field in FIELDS:
        for kind, value, _ in _uses(skill, field) if getattr(manifest, field) is None else ():
            found.setdefault(kind, []).append(value)
    parts = []
    for kind, values in found.items():
        if kind == "script":
            parts.append(f"ships {counted(len(values), 'script')}")
        else:
            more = f" and {len(values) - 1} more" if len(values) > 1 else ""
            parts.append(_describe(kind, values[-1]) + more)
    if parts:
        yield Hit(f"no manifest declares that it {'; '.join(parts)}")


@Rule(
    id="broad-tool-grant",
    gate="capability",
    severity="note",
    title="Pre-approves any command",
    why="While the skill is in use, the host runs whatever `allowed-tools` covers without asking, "
    "including commands that a poisoned page or file talks the agent into.",
    fix="Name the commands that the skill needs, as in `Bash(git diff:*)`.",
    owasp=("AST03",),
    flagged=[Example(front="allowed-tools: Read Bash")],
    passing=[Example(front="allowed-tools: Read Bash(git diff:*)")],
).on_skill
def broad_tool_grant(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for (kind, tool), sites in uses_of(skill).items():
        if kind == "tool" and _ANY_COMMAND.fullmatch(tool):
            yield Hit(f"{tool} lets any command run unasked", None, sites[0].start, sites[0].end)


RULES = (beyond_manifest, unused_grant, undeclared_capabilities, broad_tool_grant)
