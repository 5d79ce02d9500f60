"""Check, index and publish catalogs of Agent Skills. These names read one; see docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skillpress.base.errors import SkillpressError as SkillpressError
    from skillpress.base.errors import UsageError as UsageError
    from skillpress.base.errors import VerificationError as VerificationError
    from skillpress.client.catalog import Catalog as Catalog
    from skillpress.client.catalog import open_catalog as open_catalog
    from skillpress.client.runtime import Job as Job
    from skillpress.client.runtime import RefusedError as RefusedError
    from skillpress.client.runtime import run_script as run_script
    from skillpress.client.verify import verify_artifacts as verify_artifacts
    from skillpress.compose.plan import Plan as Plan
    from skillpress.formats.record import SkillRecord as SkillRecord
    from skillpress.search.answers import Filters as Filters
    from skillpress.trust.documents import pin_identity as pin_identity
    from skillpress.trust.documents import pin_key as pin_key

# Every command imports this package, so each name is loaded when it is first used.
_MODULES = {
    "base.errors": ("SkillpressError", "UsageError", "VerificationError"),
    "client.catalog": ("Catalog", "open_catalog"),
    "client.runtime": ("Job", "RefusedError", "run_script"),
    "client.verify": ("verify_artifacts",),
    "compose.plan": ("Plan",),
    "formats.record": ("SkillRecord",),
    "search.answers": ("Filters",),
    "trust.documents": ("pin_identity", "pin_key"),
}

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _MODULES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
