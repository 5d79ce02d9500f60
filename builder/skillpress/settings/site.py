from skillpress.settings.section import Section


class SiteSettings(Section, frozen=True, kw_only=True):
    """The [site] table."""
