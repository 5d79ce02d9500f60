"""What a reader accepts from a catalog. A skill's own limits are those of the gates."""

from dataclasses import dataclass

from skillpress.base.limits import KIB, LIMITS, MIB


@dataclass(frozen=True)
class ReaderLimits:
    root_bytes: int = 64 * MIB
    signature_bytes: int = MIB
    artifact_bytes: int = LIMITS.skill_bytes + 28 * MIB
    """The largest skill, and its archive's headers."""
    bundle_bytes: int = 2048 * MIB
    silence_seconds: float = 20
    slowest_bytes_per_second: int = 8 * KIB
    """On average, once `silence_seconds` have passed."""
    at_once: int = 8
    attempts: int = 3
    backoff_seconds: float = 0.25
    redirects: int = 5


READER_LIMITS = ReaderLimits()
