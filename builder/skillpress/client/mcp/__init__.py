"""Serving a catalog's usable skills over the Model Context Protocol."""
