import re

from skillpress.formats.index import Share, Thresholds
from skillpress.settings.section import Section

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"


class SearchSettings(Section, frozen=True, kw_only=True):
    """The [search] table."""

    model: str = DEFAULT_MODEL
    rare_term_damping: Share = 0.0
    invoke_similarity: Share = Thresholds().similarity
    invoke_lead: Share = Thresholds().lead

    def __post_init__(self) -> None:
        if not re.fullmatch(r"none|\w[\w.-]*/\w[\w.-]*@[0-9a-f]{40}", self.model, re.ASCII):
            raise ValueError(
                '`model` must be "none" or "owner/name@commit", with the commit in full; '
                "name a folder with the environment variable SKILLPRESS_MODEL"
            )

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(similarity=self.invoke_similarity, lead=self.invoke_lead)
