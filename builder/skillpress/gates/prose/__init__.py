"""What the text tells an agent to do."""

RULES = ()
