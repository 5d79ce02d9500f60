"""Putting skills into agents' folders, under a lock file."""
