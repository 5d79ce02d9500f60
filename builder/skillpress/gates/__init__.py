"""The rules, and the engine that runs them. Nothing here does I/O."""
