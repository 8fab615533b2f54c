"""Preprocessing folded into W: applied to its few rows, instead of to hundreds of images.

W·((raw − mean) / scale) = (W / scale)·raw − (W / scale)·mean, so the images need only be
converted to floats. In a matrix product, `FoldedBatch(raw, scaler)` equals `scaler.apply(raw)`.
"""

from functools import cache

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Floats
from linviz.learn.preprocess import Scaler


@cache
def strip_width(width: int) -> int:
    """How many columns of the batch to multiply at a time.

    BLAS copies a large matrix before it multiplies it, and with only a few classes the copy costs
    as much as the product. It does not copy small ones, so the batch is cut into narrow strips.
    """
    return next((strip for strip in range(300, 99, -1) if width % strip == 0), width)


def aligned_copy(values: Array) -> Floats:
    """In float32, starting at a multiple of 64 bytes, where BLAS reads and writes the fastest."""
    room = np.empty(values.size + 15, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[...] = values
    return copy


def as_strips(raw: Bytes) -> Floats:
    """Strips × N × strip width."""
    strips = raw.reshape(len(raw), -1, strip_width(raw.shape[1]))
    return aligned_copy(strips.swapaxes(0, 1))


class FoldedBatch:
    __array_ufunc__ = None  # Makes NumPy leave `array @ batch` to `__rmatmul__`.

    def __init__(self, raw: Bytes, scaler: Scaler) -> None:
        self._strips = as_strips(raw)
        self._raw, self._scaler = raw, scaler

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        """X itself, for code that does more than multiply it."""
        return self._scaler.apply(self._raw)

    def __matmul__(self, right: Floats) -> Floats:
        """X @ right, for D × C weights."""
        folded = right.T / self._scaler.scale
        stacked = folded.reshape(len(folded), len(self._strips), -1).transpose(1, 2, 0).copy()
        return (self._strips @ stacked).sum(axis=0) - folded @ self._scaler.mean

    def __rmatmul__(self, left: Floats) -> Floats:
        """left @ X, for a C × N gradient."""
        sums = (left @ self._strips).swapaxes(0, 1).reshape(len(left), -1)
        sums -= np.outer(left.T.sum(axis=0), self._scaler.mean)
        sums /= self._scaler.scale
        return sums
