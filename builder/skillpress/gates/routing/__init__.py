"""Will an agent pick the right skill?"""

RULES = ()
