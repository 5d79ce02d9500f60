"""What the code does."""

RULES = ()
