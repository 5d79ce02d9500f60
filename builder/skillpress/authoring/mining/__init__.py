"""Drafting skills from what agents did again and again."""
