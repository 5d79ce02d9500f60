"""A query's terms, and each skill's score for them."""

import numpy as np
from numpy.typing import NDArray

from skillpress.search.postings import IMPACT_SCALE, K1, WEIGHT_SCALE
from skillpress.search.reader import IndexReader
from skillpress.search.tokens import is_plain, pairs, words

WRITTEN, GUESSED = 2, 1
"""How much a term counts: one that the query has, and one that it may have meant."""
BM25_UNIT = WRITTEN * WEIGHT_SCALE * IMPACT_SCALE / (K1 + 1)

_COMPLETIONS = 3
_SHORTEST_PREFIX = 2
_SHORTEST_TYPO = 5


def guessed_words(reader: IndexReader, query: str) -> list[str]:
    """Completions of the last word, and corrections of those that no skill has."""
    found = words(query)
    written = {word: term for word in found if (term := reader.analyzer.term(word))}
    guesses = []
    for word in filter(is_plain, written):
        completions = _completions(reader, word) if word == found[-1] else []
        guesses += completions
        if not completions and len(word) >= _SHORTEST_TYPO and not reader.term(written[word]):
            guesses += [known for known in reader.words(word[0]) if _one_edit(word, known)][:1]
    return guesses


def query_terms(reader: IndexReader, query: str, guesses: list[str]) -> dict[str, int]:
    guessed = filter(None, map(reader.analyzer.term, guesses))
    return dict.fromkeys(guessed, GUESSED) | literal_terms(reader, query)


def literal_terms(reader: IndexReader, text: str) -> dict[str, int]:
    """With no guesses, for text that nobody typed."""
    terms = reader.analyzer.terms(text)
    return dict.fromkeys([*terms, *pairs(terms)], WRITTEN)


def lexical_scores(reader: IndexReader, terms: dict[str, int]) -> NDArray[np.int64]:
    scores = np.zeros(reader.manifest.skills, np.int64)
    for text, count in terms.items():
        if term := reader.term(text):
            np.add.at(scores, term.skills, count * term.scores)
    return scores


def _completions(reader: IndexReader, word: str) -> list[str]:
    if len(word) < _SHORTEST_PREFIX or word in (known := reader.words(word[0])):
        return []
    return [other for other in known if other.startswith(word)][:_COMPLETIONS]


def _one_edit(word: str, other: str) -> bool:
    """Whether one letter was added, dropped, changed, or swapped with the next."""
    if abs(len(word) - len(other)) > 1:
        return False
    same = 0
    while same < len(word) and word[same] == other[same : same + 1]:
        same += 1
    a, b = word[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
