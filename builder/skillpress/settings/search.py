from skillpress.settings.section import Section


class SearchSettings(Section, frozen=True, kw_only=True):
    """The [search] table."""
