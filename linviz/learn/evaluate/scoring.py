"""How good a set of predictions is."""

import math
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Floats, Ints


@dataclass(frozen=True)
class Score:
    """`correct` predictions out of `total`."""

    correct: int
    total: int

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for the accuracy."""
        z, n, p = 1.959963984540054, self.total, self.accuracy
        centre = (p + z * z / (2 * n)) / (1 + z * z / n)
        half = z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n)
        return max(0.0, centre - half), min(1.0, centre + half)


def score(predicted: Ints, labels: Ints) -> Score:
    return Score(int((predicted == labels).sum()), len(labels))


def confusion(predicted: Ints, labels: Ints, classes: int) -> Ints:
    """Counts by true class (rows) and predicted class (columns)."""
    cells = labels.astype(np.intp) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def row_shares(matrix: Ints) -> Floats:
    """Each count as a share of its true class, so the diagonal is per-class accuracy.

    A class with no image gets NaN.
    """
    with np.errstate(invalid="ignore"):
        return matrix / matrix.sum(axis=1, keepdims=True)
