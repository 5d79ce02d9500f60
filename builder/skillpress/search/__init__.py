"""Finding the right skill: tokens, BM25F, vectors, routing and the audit."""
