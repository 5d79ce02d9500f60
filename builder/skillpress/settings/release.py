from skillpress.settings.section import Section


class ReleaseSettings(Section, frozen=True, kw_only=True):
    """The [release] table."""
