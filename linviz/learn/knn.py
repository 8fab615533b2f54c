"""k nearest neighbours: an image gets the class that is most common among its k neighbours."""

import numpy as np

from linviz.learn.base.arrays import Array, Floats, Ints


def differences(X: Array, x: Array, metric: str) -> Ints:
    """What each pixel adds to the distance: |X − x| for L1, (X − x)² for L2."""
    difference = X.astype(np.int32) - x  # Bytes would wrap around: 3 − 5 would be 254.
    return np.abs(difference) if metric == "l1" else difference**2


def distances(X: Array, x: Array, metric: str) -> Floats:
    """From x to each row of X: Σ|X − x| for L1, √Σ(X − x)² for L2."""
    sums = differences(X, x, metric).sum(axis=-1, dtype=np.int64).astype(np.float64)
    return sums if metric == "l1" else np.sqrt(sums)


def nearest(distances: Floats, k: int) -> Ints:
    """The positions of the k smallest distances. Of equal ones, the lower position comes first."""
    return np.argsort(distances, kind="stable")[:k]


def predict(X_train: Array, y_train: Ints, x: Array, k: int, metric: str) -> int:
    """The class with the most votes. A tie goes to the lower class index."""
    neighbours = nearest(distances(X_train, x, metric), k)
    votes = np.bincount(y_train[neighbours])
    return int(np.argmax(votes))
