"""How skills depend on each other, and plans that respect it. No I/O."""
