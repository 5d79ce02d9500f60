"""What a skill can do, against what it declares."""

RULES = ()
