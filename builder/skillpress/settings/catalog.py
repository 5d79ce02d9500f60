from skillpress.settings.section import Section


class CatalogSettings(Section, frozen=True, kw_only=True):
    title: str = "Skills"
    identity: str | None = None
    repository: str | None = None
    url: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
