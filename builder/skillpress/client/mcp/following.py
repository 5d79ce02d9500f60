"""A catalog for a server that outlives its releases."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from skillpress.base.errors import SkillpressError, VerificationError
from skillpress.client.catalog import Catalog
from skillpress.client.succession import edition_of, require_successor

Result = TypeVar("Result")

_log = logging.getLogger(__name__)


class Following:
    def __init__(self, reopen: Callable[[], Catalog], fresh_seconds: float = 300) -> None:
        self._reopen, self._fresh_seconds = reopen, fresh_seconds
        self._turn = threading.Lock()
        self._catalog, self._looked = reopen(), time.monotonic()

    def ask(self, question: Callable[[Catalog], Result]) -> Result:
        """Of one release throughout: the newest that was seen, so that revocations take effect."""
        with self._turn:
            if time.monotonic() - self._looked >= self._fresh_seconds:
                self._advance()
            try:
                return question(self._catalog)
            except VerificationError:
                if not self._advance():
                    raise
                return question(self._catalog)

    def close(self) -> None:
        self._catalog.close()

    def _advance(self) -> bool:
        self._looked = time.monotonic()
        spare = None
        try:
            spare = self._reopen()
            seen, found = (edition_of(it.root, it.document) for it in (self._catalog, spare))
            require_successor(seen, found)
            if found != seen:
                self._catalog, spare = spare, self._catalog
            return found != seen
        except (SkillpressError, OSError) as error:
            _log.warning("Still serving the catalog as it was: %r", str(error))
            return False
        finally:
            if spare:
                spare.close()
