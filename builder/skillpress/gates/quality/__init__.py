"""Is the skill kept well?"""

RULES = ()
