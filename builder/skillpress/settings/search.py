from typing import Literal

from skillpress.formats.index import Share, Thresholds
from skillpress.settings.section import Section


class SearchSettings(Section, frozen=True, kw_only=True):
    """The [search] table."""

    model: Literal["english", "multilingual", "none"] = "english"
    """A choice among pinned models: a repository may not name a file for us to load."""
    rare_term_damping: Share = 0.0
    invoke_similarity: Share = Thresholds().similarity
    invoke_lead: Share = Thresholds().lead

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(similarity=self.invoke_similarity, lead=self.invoke_lead)
