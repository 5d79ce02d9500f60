"""Signatures, pins and drift."""

from skillpress.gates.provenance import requirements, signatures

RULES = (*signatures.RULES, *requirements.RULES)
