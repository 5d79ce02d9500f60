"""Will the skill load, everywhere?"""

RULES = ()
