"""For `audit` and `eval --routing`: the named skills, among all that they compete with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillpress.base.errors import UsageError
from skillpress.base.text import counted
from skillpress.catalog.survey import Survey, survey
from skillpress.cli.output import notice
from skillpress.formats.record import SkillRecord
from skillpress.search.trigger_tests import is_test_file
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill
from skillpress.source.source import Source


@dataclass(frozen=True)
class Contender:
    record: SkillRecord
    skill: Skill
    """With SKILL.md and its tests only."""
    named: bool


def contenders(source: Source, policy: Policy) -> Iterator[Contender]:
    """What a catalog would publish, and the drafts among the named ones, in the order of ids."""
    named = survey(source, policy).require_skills()
    wanted = [
        record
        for record in named.records
        if record.usable or (record.status == "published" and record.lifecycle == "draft")
    ]
    hint = "`skillpress check` says why."
    if not wanted:
        raise UsageError("every skill here is withheld, retired or switched off", hint)
    if withheld := sum(record.status == "withheld" for record in named.records):
        notice(f"Left out {counted(withheld, 'withheld skill')}; {hint}")
    whole = named if source.scope == "." else survey(replace(source, scope="."), policy)
    found: dict[str, tuple[SkillRecord, Survey, bool]] = {}
    found |= {record.path: (record, whole, False) for record in whole.records if record.usable}
    found |= {record.path: (record, named, True) for record in wanted}
    for record, result, is_named in sorted(found.values(), key=lambda it: it[0].id):
        location = result.locations[record.path]
        files = [location.entry_name, *filter(is_test_file, location.files)]
        yield Contender(record, result.load(record, files), is_named)
