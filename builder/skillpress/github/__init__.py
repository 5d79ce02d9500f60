"""What action.yml runs."""
