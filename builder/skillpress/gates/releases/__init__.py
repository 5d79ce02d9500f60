"""Takedowns, and versions that were already released."""

RULES = ()
