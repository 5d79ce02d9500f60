"""Setting a repository up: its settings, workflows and code owners."""
