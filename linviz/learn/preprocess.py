"""From stored bytes to the classifier's input x, by statistics of the training images alone."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Floats, Ints, pieces
from linviz.learn.base.work import Report, in_parallel, silent

PREPROCESSINGS = {
    "standardize": "Centre and standardize",
    "mean": "Subtract the mean image",
    "range": "Scale to [−1, 1]",
    "none": "None (0 to 255)",
}

LEAST_DEVIATION = 1.0
"""One grey level. A constant pixel would otherwise divide by zero, and a nearly constant one
would turn a single lit pixel into a value of thousands."""

_EXACT_ROWS = 256
"""A float32 holds the sum of this many squared bytes exactly."""


@dataclass(frozen=True, eq=False)
class Scaler:
    """x = (raw − mean) / scale, value by value."""

    mean: Floats
    scale: Floats

    def apply(self, raw: Array) -> Floats:
        return (raw - self.mean) / self.scale


@dataclass(frozen=True, eq=False)
class Moments:
    mean: Floats
    deviation: Floats

    def scaler(self, preprocessing: str) -> Scaler:
        ones = np.ones(len(self.mean))
        mean, scale = {
            "standardize": (self.mean, np.maximum(self.deviation, LEAST_DEVIATION)),
            "mean": (self.mean, ones),
            "range": (127.5 * ones, 127.5 * ones),
            "none": (0 * ones, ones),
        }[preprocessing]
        return Scaler(mean.astype(np.float32), scale.astype(np.float32))


def moments(vectors: Bytes, rows: Ints, report: Report = silent) -> Moments:
    """The exact mean and standard deviation of each column, without a float copy of the set."""
    width = vectors.shape[1]

    def sums(group: slice) -> Floats:
        chosen, total = rows[group], np.zeros((2, width))
        for piece in pieces(len(chosen), 1, _EXACT_ROWS):
            values = vectors[chosen[piece]].astype(np.float32)
            ones = np.ones(len(values), np.float32)
            total[0] += ones @ values
            total[1] += ones @ np.square(values, out=values)
        return total

    groups = pieces(len(rows), width, 1 << 24)
    totals = in_parallel(sums, groups, report, "Measuring the training images")
    mean, mean_square = np.sum(totals, axis=0) / len(rows)
    return Moments(mean, np.sqrt(np.maximum(mean_square - mean**2, 0)))


def class_means(images: Bytes, labels: Ints, rows: Ints, classes: int, report: Report) -> Floats:
    """The average image of each class. A class with no image among `rows` is mid-grey."""
    means = np.full((classes, *images.shape[1:]), 127.5, np.float32)
    for label in np.unique(labels[rows]):
        report(label / classes, "Averaging the classes")
        own = rows[labels[rows] == label]
        parts = pieces(len(own), images[0].size)
        total = sum(images[own[part]].sum(axis=0, dtype=np.uint32) for part in parts)
        means[label] = total / len(own)
    return means
