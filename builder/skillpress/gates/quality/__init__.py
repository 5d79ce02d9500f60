"""Is the skill kept well?"""

from skillpress.gates.quality import contract, lifecycle, upkeep

RULES = (*contract.RULES, *lifecycle.RULES, *upkeep.RULES)
