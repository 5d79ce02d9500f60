"""Each skill's nearest skills, a block of rows at a time so that memory stays linear."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skillpress.search.tokens import ANALYZER

_BLOCK_CELLS = 8_000_000
_SKETCH_WIDTH = 384

Neighbours = list[list[tuple[int, float]]]


def nearest(rows: NDArray[np.int8], count: int) -> Neighbours:
    """For each row, the `count` others with the highest cosine, as (row, cosine)."""
    # Products of bytes add up exactly in 32-bit floats, so no BLAS can change the order.
    vectors = rows.astype(np.float32)
    inverse = 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1)
    found: Neighbours = []
    step = max(1, _BLOCK_CELLS // max(1, len(rows)))
    for start in range(0, len(rows), step):
        block = vectors[start : start + step] @ vectors.T
        block *= inverse
        own = np.arange(len(block))
        block[own, start + own] = -np.inf
        found += [[] for _ in own]
        for _ in range(min(count, len(rows) - 1)):
            best = block.argmax(axis=1)
            cosines = block[own, best] * inverse[start + own]
            for row, pair in enumerate(zip(best.tolist(), cosines.tolist(), strict=True), start):
                found[row].append(pair)
            block[own, best] = -np.inf
    return found


def sketches(texts: Sequence[str]) -> NDArray[np.int8]:
    """Vectors that need no model: each text's terms, weighted by rarity and hashed."""
    bags = [sorted(set(ANALYZER.terms(text))) for text in texts]
    frequencies = Counter(term for bag in bags for term in bag)
    rows = np.zeros((len(texts), _SKETCH_WIDTH), np.int16)
    for row, bag in zip(rows, bags, strict=True):
        for term in bag:
            code = zlib.crc32(term.encode())
            rarity = (len(texts) // frequencies[term]).bit_length()
            row[code % _SKETCH_WIDTH] += rarity if code >> 31 else -rarity
    return rows.clip(-127, 127).astype(np.int8)
