from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(min_length=1)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of skillpress.toml. A ValueError from `__post_init__` becomes a settings error."""

    def referenced_files(self) -> list[str]:
        """The repository paths that this table names. They are read with it, as part of it."""
        return []
