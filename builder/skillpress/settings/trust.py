from skillpress.settings.section import Section


class TrustSettings(Section, frozen=True, kw_only=True):
    """The [trust] table."""
