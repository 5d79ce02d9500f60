"""Signatures, git evidence, tiers and build provenance."""
