from skillpress.settings.section import Section


class QualitySettings(Section, frozen=True, kw_only=True):
    """The [quality] table."""
