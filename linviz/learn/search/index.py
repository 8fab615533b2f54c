"""What the L1 and the L2 search share: bound, measure the promising, rule out the rest."""

from abc import ABC, abstractmethod

import numpy as np

from linviz.learn.arrays import Array, Bytes, Ints, pieces
from linviz.learn.neighbours import Neighbours
from linviz.learn.work import Report, in_parallel, silent

Found = tuple[Ints, Ints]
"""Positions among the training images, and their exact totals."""


class Index(ABC):
    block_size: int
    """How many queries one worker takes at a time."""
    build_seconds = 0.0

    def __init__(self, vectors: Bytes, train: Ints) -> None:
        self._vectors = vectors
        self._train = train

    def search(self, queries: Bytes, k: int, report: Report = silent) -> Neighbours:
        """The k nearest training images of each query, or all of them if there are fewer."""
        k = min(k, len(self._train))
        indices = np.empty((len(queries), k), np.intp)
        totals = np.empty((len(queries), k), np.int64)

        def answer(block: slice) -> None:
            for row, (positions, found) in enumerate(self._candidates(queries[block], k)):
                order = np.lexsort((positions, found))[:k]
                indices[block.start + row] = self._train[positions[order]]
                totals[block.start + row] = found[order]

        in_parallel(answer, pieces(len(queries), 1, self.block_size), report, "Searching")
        return Neighbours(indices, totals)

    @abstractmethod
    def _candidates(self, queries: Bytes, k: int) -> list[Found]:
        """For each query, measured images that include all as near as its kth nearest."""

    @abstractmethod
    def _totals(self, rows: Bytes, query: Bytes) -> Ints:
        """The exact totals. May overwrite `rows`."""

    def _measure(self, positions: Ints, query: Bytes) -> Ints:
        found = np.empty(len(positions), np.int64)
        for piece in pieces(len(positions), len(query), 1 << 18):
            found[piece] = self._totals(self._vectors[self._train[positions[piece]]], query)
        return found


def kth(values: Array, k: int) -> Array:
    """The kth smallest value, or the largest if there are fewer."""
    position = min(k, len(values)) - 1
    return np.partition(values, position)[position]


def about_smallest(values: Array, count: int) -> Ints:
    """The positions of at least the `count` smallest values, without sorting them all."""
    groups = max(1, min(32, len(values) // (8 * count)))
    minima = values[: len(values) // groups * groups].reshape(groups, -1).min(axis=0)
    return np.flatnonzero(values <= kth(minima, count))
