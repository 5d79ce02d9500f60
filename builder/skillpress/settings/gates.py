from skillpress.settings.section import Section


class GateSettings(Section, frozen=True, kw_only=True):
    """The [gates] table."""
