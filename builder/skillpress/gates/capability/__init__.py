"""What a skill can do, and whether it says so."""

from skillpress.gates.capability.inference import infer, manifest_fields
from skillpress.gates.capability.manifest import manifest_of
from skillpress.gates.capability.rules import RULES, UNDECLARED

__all__ = ["RULES", "UNDECLARED", "infer", "manifest_fields", "manifest_of"]
