"""Signatures, pins and drift."""

RULES = ()
