"""How a change moves test queries from one skill to another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from skillpress.base.text import counted
from skillpress.formats.record import SkillRecord
from skillpress.search.build import IndexBuilder
from skillpress.search.engine import Engine
from skillpress.search.trigger_tests import trigger_tests
from skillpress.settings.search import SearchSettings
from skillpress.skill.package import Skill

Kind = Literal["takes", "loses", "regains"]


class RoutingChange(Struct, frozen=True, kw_only=True):
    kind: Kind
    skill: str
    """The skill that now wins the queries, or the owner if none does."""
    owner: str
    """The skill whose test queries they are."""
    queries: tuple[str, ...]
    total: int
    message: str


@dataclass
class _Side:
    engine: Engine
    digests: dict[str, str]
    queries: dict[str, list[str]]
    replacements: dict[str, str | None]

    def winner(self, query: str) -> str | None:
        results = self.engine.route(query, limit=1, mode="lexical").results
        return results[0].id if results else None


def routing_changes(
    base: Iterable[tuple[SkillRecord, Skill]], head: Iterable[tuple[SkillRecord, Skill]]
) -> list[RoutingChange]:
    """By words alone, so that a review needs no model and gives the same answer everywhere."""
    before, after = _side(base), _side(head)
    changed = {id_ for id_, _ in before.digests.items() ^ after.digests.items()}
    changes = []
    for owner in sorted(after.queries) if changed else ():
        # The base's queries count too: a change cannot hide a loss by deleting the test.
        queries = list(dict.fromkeys(before.queries.get(owner, []) + after.queries[owner]))
        moved: dict[str | None, list[str]] = defaultdict(list)
        for query in queries:
            was, now = before.winner(query), after.winner(query)
            # Any edit shifts term weights a little, which tips ties between untouched skills.
            if was == now or changed.isdisjoint((was, now)):
                continue
            is_news = was == owner or (now == owner and owner in before.digests)
            if is_news and (now is None or now != after.replacements[owner]):
                moved[now].append(query)
        changes += [_change(owner, now, found, len(queries)) for now, found in moved.items()]
    return sorted(changes, key=lambda it: (it.kind == "regains", -len(it.queries), it.skill))


def _side(skills: Iterable[tuple[SkillRecord, Skill]]) -> _Side:
    builder = IndexBuilder(SearchSettings(model="none"))
    digests, queries, replacements = {}, {}, {}
    for record, skill in skills:
        if record.usable:
            builder.add(record, skill)
            tests = [test.query for test in trigger_tests(skill) if record.id in test.expected]
            digests[record.id] = skill.skill_md.digest
            queries[record.id] = [*tests, *record.triggers]
            replacements[record.id] = record.replacement
    return _Side(builder.finish().engine(), digests, queries, replacements)


def _change(owner: str, winner: str | None, queries: list[str], total: int) -> RoutingChange:
    count, tests = len(queries), counted(total, "test query", "test queries")
    kind: Kind
    if winner is None:
        kind, message = "loses", f"{owner} no longer matches {count} of its {tests}"
    elif winner == owner:
        kind, message = "regains", f"{owner} now wins {count} more of its {tests}"
    else:
        owners = owner + ("'" if owner.endswith("s") else "'s")
        kind, message = "takes", f"{winner} now wins {count} of {owners} {tests}"
    return RoutingChange(
        kind=kind,
        skill=winner or owner,
        owner=owner,
        queries=tuple(queries),
        total=total,
        message=message,
    )
