"""The one engine behind the command line, the library and the MCP server."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import asdict

from skillpress.search import models
from skillpress.search.answers import NO_FILTERS, Filters, Hit, Mode, Results, Routing
from skillpress.search.embedding import embedder_for
from skillpress.search.lexical import BM25_UNIT, lexical_scores, query_terms
from skillpress.search.reader import IndexReader


class Engine:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        """`read` gives an artifact by its path in the catalog, with its digest checked."""
        self._reader = IndexReader(read)

    def search(
        self, query: str, *, limit: int = 10, mode: Mode = "hybrid", filters: Filters = NO_FILTERS
    ) -> Results:
        reader = self._reader
        scores = lexical_scores(reader, query_terms(reader, query)) / BM25_UNIT
        if mode != "lexical" and (layout := reader.manifest.embeddings):
            files = models.for_querying(f"{layout.model}@{layout.revision}")
            cosines = reader.vectors @ embedder_for(files).embed(query)
            scores = (scores / max(scores.max(), 1e-9) + cosines) / 2
        else:
            mode = "lexical"
        best = [int(n) for n in np.argsort(-scores, kind="stable")[:limit] if scores[n] > 0]
        hits = (Hit(**asdict(reader.card(n)), score=float(scores[n])) for n in best)
        return Results(results=tuple(hits), mode=mode)

    def route(
        self, query: str, *, limit: int = 5, mode: Mode = "hybrid", filters: Filters = NO_FILTERS
    ) -> Routing:
        found = self.search(query, limit=limit, mode=mode, filters=filters)
        return Routing(
            decision="ambiguous" if found.results else "none",
            results=found.results,
            reasons=(),
            mode=found.mode,
        )
