"""Pages of skills, in the order of their ids."""

from collections.abc import Iterable


def page_of(ids: Iterable[str], cursor: str | None, size: int) -> tuple[list[str], str | None]:
    """With the next cursor. That is an id, so it stays good when a new release adds skills."""
    rest = sorted(it for it in ids if cursor is None or it > cursor)
    return rest[:size], rest[size - 1] if len(rest) > size else None
