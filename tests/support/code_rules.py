"""The code and capability rules alone, on a skill in memory."""

from skillpress.gates import capability, code
from skillpress.gates.engine import locate
from skillpress.gates.rule import Example
from skillpress.settings.policy import parse_policy
from tests.support.skills import skill_of


def findings(**changes):
    example = Example(**changes)
    skill, policy = skill_of(example), parse_policy(example.settings.encode())
    rules = (*code.RULES, *capability.RULES)
    return [
        found for rule in rules for found in locate(rule.rule, rule.check(skill, policy), skill)
    ]


def verdicts(**changes):
    """Each rule and severity, other than the warning that every skill with a script gets."""
    found = findings(**changes)
    return {(f.rule, f.severity) for f in found if f.rule != capability.UNDECLARED}
