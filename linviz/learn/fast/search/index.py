"""What the L1 and the L2 search share.

Both find a cheap lower bound on every distance, and measure the images with the lowest bounds
exactly. Any image whose bound exceeds the kth of those distances cannot be a neighbour.
"""

from abc import ABC, abstractmethod

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints, pieces
from linviz.learn.base.work import Report, in_parallel, silent
from linviz.learn.fast.search.neighbours import Neighbours

Candidates = tuple[Ints, Ints]
"""Positions among the training images, and their L1 or squared L2 distances: whole numbers."""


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
        sums = np.empty((len(queries), k), np.int64)

        def answer(block: slice) -> None:
            for row, (positions, found) in enumerate(self._candidates(queries[block], k)):
                order = np.lexsort((positions, found))[:k]
                indices[block.start + row] = self._train[positions[order]]
                sums[block.start + row] = found[order]

        in_parallel(answer, pieces(len(queries), 1, self.block_size), report, "Searching")
        return Neighbours(indices, self._to_distances(sums))

    def _to_distances(self, sums: Ints) -> Floats:
        return sums.astype(np.float64)

    @abstractmethod
    def _candidates(self, queries: Bytes, k: int) -> list[Candidates]:
        """For each query, a set of measured images that is sure to hold its k nearest."""
