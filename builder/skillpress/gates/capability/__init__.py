"""What a skill can do, and whether it says so."""

from skillpress.gates.capability.inference import infer, manifest_fields
from skillpress.gates.capability.manifest import manifest_of

__all__ = ["RULES", "infer", "manifest_fields", "manifest_of"]

RULES = ()
