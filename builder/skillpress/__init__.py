"""Check, index and publish catalogs of Agent Skills."""
