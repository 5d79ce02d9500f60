"""BM25F, worked out at build time so that a query only adds up integers."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, repeat

import msgspec
import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Plus

from skillpress.formats.index import Postings
from skillpress.search.tokens import ANALYZER, pairs, words

K1 = 1.5
PAIR_WEIGHT = 0.25
WEIGHT_SCALE = 1000
IMPACT_SCALE = 100
_MAX_COUNT = 255

_term = lru_cache(maxsize=1 << 16)(ANALYZER.term)


@dataclass(frozen=True)
class Field:
    weight: float
    b: float
    """How far the field's length counts against it, from 0 to 1."""
    with_pairs: bool = False


class _Statistics(BM25Plus):  # type: ignore[misc]
    """rank-bm25's, fed with counts: given the corpus itself it keeps a dictionary a skill."""

    def _initialize(self, corpus: tuple[int, list[int]]) -> dict[int, int]:
        self.corpus_size, frequencies = corpus
        return {frequency: frequency for frequency in frequencies}


class TermCounts(msgspec.Struct, array_like=True):
    """One skill's terms."""

    terms: list[str]
    counts: bytes
    """A row for each term, of a byte for each field."""
    lengths: list[int]


def count_terms(fields: Sequence[Field], texts: Sequence[str]) -> TermCounts:
    counters, lengths = [], []
    for field, text in zip(fields, texts, strict=True):
        found = list(filter(None, map(_term, words(text))))
        counters.append(Counter(found + pairs(found) if field.with_pairs else found))
        lengths.append(len(found))
    terms = list(dict.fromkeys(chain(*counters)))
    columns = np.array([list(map(counter.get, terms, repeat(0))) for counter in counters])
    return TermCounts(terms, columns.T.clip(max=_MAX_COUNT).astype(np.uint8).tobytes(), lengths)


class PostingsBuilder:
    """Holds eight bytes for each distinct term of each skill, and no text."""

    def __init__(self, fields: Sequence[Field], damping: float = 0.0) -> None:
        self._fields = fields
        self._damping = damping
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._skills: list[tuple[NDArray[np.int32], NDArray[np.uint8]]] = []
        self._lengths: list[list[int]] = []
        self._labels: dict[str, array[int]] = {}

    def add(self, skill: TermCounts, labels: Iterable[str] = ()) -> None:
        """One skill, and the labels that it is filed under."""
        for label in dict.fromkeys(labels):
            self._labels.setdefault(label, array("i")).append(len(self._skills))
        self._lengths.append(skill.lengths)
        terms = np.fromiter(map(self._numbers.__getitem__, skill.terms), np.int32)
        counts = np.frombuffer(skill.counts, np.uint8).reshape(-1, len(self._fields))
        self._skills.append((terms, counts))

    def finish(self) -> "PostingLists":
        frequencies = np.zeros(len(self._numbers), np.int64)
        for terms, _ in self._skills:
            frequencies[terms] += 1
        starts = np.concatenate([[0], frequencies.cumsum()])
        gaps, impacts = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
        filled, latest = starts[:-1].copy(), np.zeros(len(frequencies), np.int32)
        for number, factors in enumerate(self._field_factors()):
            terms, counts = self._skills[number]
            frequency = (counts * factors).sum(axis=1)
            places = filled[terms]
            gaps[places] = number - latest[terms]
            latest[terms] = number
            impacts[places] = np.maximum(1, np.rint(IMPACT_SCALE * frequency / (K1 + frequency)))
            filled[terms] += 1
        weights = self._weights(frequencies.tolist())
        return PostingLists(
            dict(self._numbers), weights, starts.tolist(), gaps, impacts, self._labels
        )

    def _field_factors(self) -> Iterator[NDArray[np.float64]]:
        lengths = np.array(self._lengths, np.float64).reshape(-1, len(self._fields))
        # Over the skills that have the field, or the few with triggers would all seem long.
        average = np.maximum(lengths.sum(axis=0), 1) / np.maximum((lengths > 0).sum(axis=0), 1)
        weight, b = np.array([(field.weight, field.b) for field in self._fields]).T
        yield from weight / (1 - b + b * np.maximum(lengths, 1) / average)

    def _weights(self, frequencies: list[int]) -> list[int]:
        idf = _Statistics((len(self._skills), frequencies)).idf
        damped = {n: WEIGHT_SCALE * idf[n] * (1 - self._damping / n) for n in idf}
        return [
            max(1, round(damped[frequency] * (PAIR_WEIGHT if " " in term else 1)))
            for term, frequency in zip(self._numbers, frequencies, strict=True)
        ]


@dataclass(frozen=True)
class PostingLists:
    numbers: dict[str, int]
    weights: list[int]
    starts: list[int]
    gaps: NDArray[np.int32]
    impacts: NDArray[np.uint8]
    labels: dict[str, "array[int]"]

    @property
    def terms(self) -> list[str]:
        return [*self.numbers, *self.labels]

    def postings(self, term: str) -> Postings:
        if term in self.labels:
            return Postings(0, np.diff(self.labels[term], prepend=0).tolist(), [])
        number = self.numbers[term]
        span = slice(self.starts[number], self.starts[number + 1])
        return Postings(self.weights[number], self.gaps[span].tolist(), self.impacts[span].tolist())
