"""A skill's own declaration of what it needs, and what each of its entries allows."""

import re
from fnmatch import fnmatchcase

from skillpress.formats.capabilities import Manifest
from skillpress.gates.code.hosts import ANY_HOST, host_of
from skillpress.gates.code.places import normal
from skillpress.skill.package import Skill

# A bare `network: mainnet` is some other tool's field. Ours names hosts, variables and paths.
_LOOKS_LIKE = {
    "network": re.compile(r"\*$|localhost|[^.]+\.."),
    "secrets": re.compile(r"[A-Z*][A-Z0-9_*]*$|[~/.]"),
    "filesystem": re.compile(r"[~/.$*]|[^/]+/"),
}


def manifest_of(skill: Skill) -> Manifest | None:
    """None if the skill declares nothing."""
    network, secrets, filesystem = (_entries(skill, name) for name in _LOOKS_LIKE)
    manifest = Manifest(network, secrets, filesystem, skill.fields.flag("execution"))
    return None if manifest == Manifest() else manifest


def _entries(skill: Skill, name: str) -> tuple[str, ...] | None:
    declaration = skill.fields.declaration(name)
    if declaration is None or not isinstance(entries := declaration.value, tuple):
        return None
    if entries and not declaration.namespaced and not any(map(_LOOKS_LIKE[name].match, entries)):
        return None
    return tuple(map(_host, entries)) if name == "network" else entries


def _host(entry: str) -> str:
    """People write URLs and ports too. What is no host at all must not become `*`."""
    host = host_of(entry)
    return entry if host == ANY_HOST else host


def allows(field: str, entry: str, value: str) -> bool:
    """Whether one entry of a manifest's `field` covers the value of a capability."""
    if field == "network":
        return entry in (value, ANY_HOST) or (entry.startswith("*.") and value.endswith(entry[1:]))
    entry, value = as_entry(normal(entry)), as_entry(value)
    return fnmatchcase(value, entry.replace("[", "[[]")) or value.startswith(
        entry.rstrip("/") + "/"
    )


def as_entry(value: str) -> str:
    """A value as one word of a manifest, in which spaces, commas and semicolons part the words."""
    return re.sub(r"[\s,;<>=]", "?", value.replace("…", "*"))
