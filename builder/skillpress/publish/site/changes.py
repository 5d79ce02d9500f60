"""The latest commits that changed published skills."""

from collections.abc import Sequence
from typing import NamedTuple

from skillpress.catalog.survey import Survey
from skillpress.formats.record import SkillRecord
from skillpress.formats.trust import Commit

_COMMITS = 50


class Change(NamedTuple):
    commit: Commit
    added: list[SkillRecord]
    updated: list[SkillRecord]


def recent_changes(survey: Survey, records: Sequence[SkillRecord]) -> list[Change]:
    """Newest first."""
    by_position: dict[int, Change] = {}
    for record in records:
        revisions = survey.lineage.revisions(survey.locations[record.path])
        for revision in revisions[:_COMMITS]:
            change = by_position.setdefault(revision.position, Change(revision.commit, [], []))
            is_first = revision is revisions[-1] and survey.history_complete
            (change.added if is_first else change.updated).append(record)
    return [by_position[position] for position in sorted(by_position)[:_COMMITS]]
