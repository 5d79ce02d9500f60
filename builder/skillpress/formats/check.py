"""What `check --format json` prints."""

from msgspec import Struct

from skillpress.formats.diff import Change
from skillpress.formats.document import SCHEMA
from skillpress.formats.record import SkillRecord
from skillpress.formats.root import Skipped


class CheckReport(Struct, kw_only=True):
    schema: int = SCHEMA
    skills: list[SkillRecord]
    skipped: list[Skipped]
    notices: list[str]
    change: Change | None = None
    """With `--base`, where `skills` has only the changed and affected ones."""
