"""What the code does.

`reading` finds every piece of code in a skill and hands it to the reader of its language. The
readers describe it to one `machine`, whose record of effects the rules here, and the capability
gate, then judge.
"""

from skillpress.gates.code import execution_rules, harm_rules, unread_rules

RULES = (*execution_rules.RULES, *harm_rules.RULES, *unread_rules.RULES)
