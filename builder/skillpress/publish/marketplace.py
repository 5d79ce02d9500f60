"""The Claude Code marketplace file."""

from collections.abc import Sequence

from skillpress.formats.record import SkillRecord
from skillpress.formats.root import Root


def marketplace(root: Root, records: Sequence[SkillRecord]) -> bytes | None:
    """For the usable skills; None if the catalog names no repository to install from."""
    return None
