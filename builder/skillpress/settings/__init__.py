"""skillpress.toml: one module for each of its tables, and `policy` to read it."""
