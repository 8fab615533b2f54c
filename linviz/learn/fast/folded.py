"""A fast `Batch` that preprocesses the ten rows of W instead of the hundreds of images.

W·((raw − mean) / scale) = (W / scale)·raw − (W / scale)·mean, so the images need only be
converted to floats. `PlainBatch(scaler.apply(raw))` is the definition that this must match.
"""

from functools import cache

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints, pieces
from linviz.learn.linear import Linear
from linviz.learn.preprocess import Scaler


@cache
def _strip_width(width: int) -> int:
    """BLAS multiplies small matrices as they lie, and first copies large ones, which with only a
    few classes costs as much as the product. So the columns are cut into equal strips.
    """
    return next((strip for strip in range(300, 99, -1) if width % strip == 0), width)


class FoldedBatch:
    def __init__(self, raw: Bytes, scaler: Scaler) -> None:
        strips = raw.reshape(len(raw), -1, _strip_width(raw.shape[1]))
        self._strips = strips.swapaxes(0, 1).astype(np.float32, order="C")
        self._scaler = scaler

    def times(self, weights: Floats) -> Floats:
        folded = weights / self._scaler.scale
        stacked = folded.reshape(len(weights), len(self._strips), -1).transpose(1, 2, 0).copy()
        return (self._strips @ stacked).sum(axis=0) - folded @ self._scaler.mean

    def weighted_sums(self, slopes: Floats) -> Floats:
        sums = (slopes.T @ self._strips).swapaxes(0, 1).reshape(slopes.shape[1], -1)
        sums -= np.outer(slopes.sum(axis=0), self._scaler.mean)
        sums /= self._scaler.scale
        return sums


def scores_of(model: Linear, scaler: Scaler, vectors: Bytes, rows: Ints) -> Floats:
    """The scores of any number of stored images, converted a piece at a time."""
    scores = np.empty((len(rows), len(model.bias)), np.float32)
    for piece in pieces(len(rows), vectors.shape[1]):
        scores[piece] = model.scores(FoldedBatch(vectors[rows[piece]], scaler))
    return scores
