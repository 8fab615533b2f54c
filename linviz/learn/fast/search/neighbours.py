"""The result of a search, and the search that needs no index."""

from dataclasses import dataclass

import numpy as np

from linviz.learn import knn
from linviz.learn.base.arrays import Bytes, Floats, Ints, pieces


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Image indices and their distances, nearest first along the last axis."""

    indices: Ints
    distances: Floats

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.indices[..., :k], self.distances[..., :k])

    def without(self, index: int | None) -> "Neighbours":
        """Leaves out one image, so that a training image is not its own neighbour."""
        others = self.indices != index
        return Neighbours(self.indices[others], self.distances[others])


def brute_force(vectors: Bytes, train: Ints, query: Bytes, k: int, metric: str) -> Neighbours:
    """The plain definition, applied a piece at a time so that it needs little memory."""
    parts = pieces(len(train), vectors.shape[1])
    every = np.concatenate([knn.distances(vectors[train[part]], query, metric) for part in parts])
    order = knn.nearest(every, k)
    return Neighbours(train[order], every[order])
