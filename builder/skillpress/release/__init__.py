"""Signed releases of a catalog, and the site that serves them."""
