"""The figures behind the health page's charts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillpress.formats.findings import SEVERITY_ORDER
from skillpress.formats.record import SkillRecord
from skillpress.publish.site.vocabulary import CAPABILITIES, TIERS

_RULES = 8
_BAND = 20


class Bar(NamedTuple):
    label: str
    skills: int
    address: str | None = None
    tone: str = "brand"


def charts(records: Sequence[SkillRecord]) -> dict[str, list[Bar]]:
    """Each bar counts skills."""
    tiers = Counter(record.tier for record in records)
    kinds = Counter(kind for it in records for kind in {c.kind for c in it.capabilities})
    rules = Counter(rule for it in records for rule in {finding.rule for finding in it.findings})
    worst = Counter(
        min((finding.severity for finding in it.findings), key=SEVERITY_ORDER.__getitem__)
        for it in records
        if it.findings
    )
    bands = Counter(min(it.quality.overall // _BAND, 100 // _BAND - 1) for it in records)
    common = sorted(rules, key=lambda rule: (-rules[rule], rule))[:_RULES]
    return {
        "tiers": [Bar(it.short, tiers[tier], f"skills/?tier={tier}") for tier, it in TIERS.items()],
        "findings": [
            Bar("No findings", len(records) - worst.total()),
            Bar("Notes only", worst["note"], tone="note"),
            Bar("Warnings", worst["warning"], tone="warning"),
            Bar("Waived errors", worst["error"], tone="error"),
        ],
        "quality": [
            Bar(f"{low} to {low + _BAND - (low + _BAND < 100)}", bands[low // _BAND])
            for low in range(100 - _BAND, -1, -_BAND)
        ],
        "capabilities": [
            Bar(CAPABILITIES[kind].short, count, f"skills/?can={kind}")
            for kind, count in sorted(kinds.items(), key=lambda pair: (-pair[1], pair[0]))
        ],
        "rules": [Bar(rule, rules[rule], f"rules/{rule}/") for rule in common],
    }
