"""Asking a language model that the user names. Nothing here is ever set by a repository."""
