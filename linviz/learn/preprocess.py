"""From stored bytes to the classifier's input x, using statistics of the training images alone."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Floats

LEAST_DEVIATION = 1.0
"""Standardizing divides by at least one grey level. A pixel that never varies would otherwise be
divided by zero, and one that hardly varies could become a value in the thousands."""


@dataclass(frozen=True, eq=False)
class Moments:
    """The mean and the standard deviation of each pixel, over the training images."""

    mean: Floats
    deviation: Floats


def moments(X_train: Array) -> Moments:
    return Moments(X_train.mean(axis=0), X_train.std(axis=0))


@dataclass(frozen=True, eq=False)
class Scaler:
    """The same mean and scale are applied to training, validation and test images."""

    mean: Floats
    scale: Floats

    def apply(self, raw: Array) -> Floats:
        """x = (raw − mean) / scale"""
        return (raw - self.mean) / self.scale


def make_scaler(preprocessing: str, train: Moments) -> Scaler:
    ones = np.ones(len(train.mean))
    mean, scale = {
        "standardize": (train.mean, np.maximum(train.deviation, LEAST_DEVIATION)),
        "mean": (train.mean, ones),
        "range": (127.5 * ones, 127.5 * ones),
        "none": (0 * ones, ones),
    }[preprocessing]
    return Scaler(mean.astype(np.float32), scale.astype(np.float32))
