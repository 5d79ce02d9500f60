"""Warm query times, beside rank-bm25 on the same skills and queries.

    python benchmarks/query_speed.py REPOSITORY QUERIES.jsonl

A repository with fewer skills than `--skills` is filled up with renamed copies.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec
from rank_bm25 import BM25Okapi
from retrieval import index_of, load

from skillpress.search.audit.subject import Subject
from skillpress.search.build import BODY_CHARACTERS
from skillpress.search.cards import card_fields
from skillpress.search.tokens import ANALYZER
from skillpress.search.trigger_tests import read_labelled


def filled(subjects: list[Subject], count: int) -> list[Subject]:
    def renamed(subject: Subject, copy: int) -> Subject:
        card = msgspec.structs.replace(subject.card, id=f"{subject.card.id}-c{copy}")
        return replace(subject, card=card)

    copies = (renamed(subject, copy) for copy in itertools.count() for subject in subjects)
    return list(itertools.islice(copies, count))


def milliseconds(ask: Callable[[str], object], queries: list[str]) -> list[float]:
    times = []
    for query in queries:
        start = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--skills", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=200, help="how many of the queries to time")
    arguments = parser.parse_args()
    subjects, settings = load(arguments.repository)
    subjects = filled(subjects, arguments.skills)
    queries = [test.query for test in read_labelled(arguments.queries)]
    queries = queries[:: max(1, len(queries) // arguments.sample)]
    engine = index_of(subjects, settings).engine()
    texts = (" ".join((*card_fields(it.card), it.body[:BODY_CHARACTERS])) for it in subjects)
    peer = BM25Okapi([ANALYZER.terms(text) for text in texts])
    ours = {
        "lexical search": lambda query: engine.search(query, mode="lexical"),
        "hybrid search": engine.search,
        "hybrid route": engine.route,
    }
    for ask in ours.values():
        milliseconds(ask, queries)
    times = {name: milliseconds(ask, queries) for name, ask in ours.items()}
    theirs = milliseconds(lambda query: peer.get_scores(ANALYZER.terms(query)), queries)
    print(f"{len(subjects):,} skills, {len(queries)} queries, {engine.search('test').mode} index\n")
    print("| wall time | mean ms | p95 ms | times faster |\n|---|---|---|---|")
    for name, taken in (times | {"rank-bm25 get_scores": theirs}).items():
        mean, p95 = statistics.mean(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"| {name} | {mean:.2f} | {p95:.2f} | {sum(theirs) / sum(taken):.1f} |")


if __name__ == "__main__":
    main()
