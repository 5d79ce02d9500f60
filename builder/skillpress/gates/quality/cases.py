"""A skill's golden cases."""

CASES_FILE = "evals/evals.json"
