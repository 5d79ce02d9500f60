"""What the text tells an agent to do, what it hides, and what it gives away."""

from skillpress.gates.prose import harmful_orders
from skillpress.gates.prose.committed_secrets import committed_secret
from skillpress.gates.prose.hidden_characters import hidden_characters

RULES = (*harmful_orders.RULES, hidden_characters, committed_secret)
