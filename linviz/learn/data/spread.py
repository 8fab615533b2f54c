"""How large the preprocessed inputs are, which sets the scale of every default."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Floats
from linviz.learn.base.work import one_blas_thread


@dataclass(frozen=True)
class Spread:
    squared_norm: float
    """The mean of ‖x‖²."""
    second_moment: float
    """The mean of (u·x)², along the direction u where that is largest."""
    variance: float
    """The variance along the first principal direction."""


def spread_of(X: Floats) -> Spread:
    with one_blas_thread():
        squared_norm = float(np.vecdot(X, X).mean())
        return Spread(squared_norm, _top_eigenvalue(X), _top_eigenvalue(X - X.mean(axis=0)))


def _top_eigenvalue(X: Floats) -> float:
    """The largest eigenvalue of XᵀX / N, by power iteration."""
    direction = X[np.argmax(np.vecdot(X, X))].astype(np.float64)
    size = float(np.linalg.norm(direction))
    for _ in range(8):
        if size == 0:
            break
        direction = ((X @ (direction / size).astype(np.float32)) @ X).astype(np.float64) / len(X)
        size = float(np.linalg.norm(direction))
    return size
