"""Signatures, pins and drift."""

from skillpress.gates.provenance import drift, requirements, signatures

RULES = (*signatures.RULES, *requirements.RULES, *drift.RULES)
