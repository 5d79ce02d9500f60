"""Takedowns, and versions that were already released."""

from skillpress.gates.releases.rules import taken_down, version_reused

RULES = (taken_down, version_reused)
