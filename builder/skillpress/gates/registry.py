"""Every rule. Each module named here lists its own in `RULES`."""

from functools import cache
from importlib import import_module

from skillpress.gates.rule import CatalogRule, Rule, SkillRule

_MODULES = (
    "skillpress.gates.engine",
    "skillpress.gates.structure",
    "skillpress.gates.prose",
    "skillpress.gates.code",
    "skillpress.gates.capability",
    "skillpress.gates.provenance",
    "skillpress.gates.composition",
    "skillpress.gates.routing",
    "skillpress.gates.quality",
    "skillpress.gates.releases",
    "skillpress.gates.adoption.deep_scan",
)

Definition = SkillRule | CatalogRule | Rule
"""A bare `Rule` is one that the engine reports itself."""


@cache
def definitions() -> tuple[Definition, ...]:
    return tuple(found for name in _MODULES for found in import_module(name).RULES)


@cache
def all_rules() -> dict[str, Rule]:
    rules = (found if isinstance(found, Rule) else found.rule for found in definitions())
    return {rule.id: rule for rule in rules}
