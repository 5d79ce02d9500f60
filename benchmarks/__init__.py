"""Measurements, run by hand. docs/figures.md has the commands and the current results."""
