"""The vote of `knn.predict`, for many queries at once."""

import math

import numpy as np

from linviz.learn.base.arrays import Array, Ints


def count_votes(labels: Ints, classes: int) -> Ints:
    """From the neighbours' labels (… × k) to votes per class (… × C)."""
    rows = labels.reshape(math.prod(labels.shape[:-1]), labels.shape[-1])
    cells = rows + classes * np.arange(len(rows))[:, None]
    votes = np.bincount(cells.ravel(), minlength=classes * len(rows))
    return votes.reshape(*labels.shape[:-1], classes)


def winner(votes: Ints) -> Ints:
    """The class with the most votes. A tie goes to the lower class index."""
    return np.argmax(votes, axis=-1)


def is_tied(votes: Ints) -> Array:
    """Whether more than one class has the most votes."""
    return (votes == votes.max(axis=-1, keepdims=True)).sum(axis=-1) > 1
