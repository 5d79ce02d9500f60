"""Writing a catalog: its JSON, archives, indexes and site."""
