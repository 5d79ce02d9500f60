"""Dependencies between skills."""

RULES = ()
