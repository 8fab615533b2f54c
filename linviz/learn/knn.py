"""Nearest neighbours as the definition has them. `search/` finds the same ones faster."""

import math
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints, pieces

METRICS = {"l1": "L1", "l2": "L2"}
MAX_K = 100


def differences(rows: Ints, query: Ints, metric: str) -> Ints:
    """What each value adds to the distance: |x − z| for L1, (x − z)² for L2."""
    gap = rows.astype(np.int32) - query  # Bytes would wrap around: 3 − 5 would be 254.
    return np.abs(gap) if metric == "l1" else gap * gap


def totals(rows: Bytes, query: Bytes, metric: str) -> Ints:
    """The L1 distance or the squared L2 distance: whole numbers, so that ties are exact."""
    return differences(rows, query, metric).sum(axis=-1, dtype=np.int64)


def as_distance(total: Ints, metric: str) -> Floats:
    return total.astype(np.float64) if metric == "l1" else np.sqrt(total)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Image indices and their totals, nearest first along the last axis."""

    indices: Ints
    totals: Ints

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.indices[..., :k], self.totals[..., :k])

    def without(self, index: int | None) -> "Neighbours":
        """For one query: a training image is not its own neighbour."""
        others = self.indices != index
        return Neighbours(self.indices[others], self.totals[others])


def nearest(vectors: Bytes, train: Ints, query: Bytes, k: int, metric: str) -> Neighbours:
    """Measure the distance to every training image. Of equal ones, the lower index comes first."""
    parts = pieces(len(train), vectors.shape[1])
    every = np.concatenate([totals(vectors[train[part]], query, metric) for part in parts])
    order = np.argsort(every, kind="stable")[:k]
    return Neighbours(train[order], every[order])


def count_votes(labels: Ints, classes: int) -> Ints:
    """From the neighbours' labels (… × k) to votes per class (… × C)."""
    rows = labels.reshape(math.prod(labels.shape[:-1]), labels.shape[-1])
    cells = rows + classes * np.arange(len(rows))[:, None]
    votes = np.bincount(cells.ravel(), minlength=classes * len(rows))
    return votes.reshape(*labels.shape[:-1], classes)


def winner(votes: Ints) -> Ints:
    """The class with the most votes. A tie goes to the lower class index."""
    return np.argmax(votes, axis=-1)


def leaders(votes: Ints) -> Ints:
    """Marks the classes with the most votes: more than one is a tie."""
    return votes == votes.max(axis=-1, keepdims=True)
