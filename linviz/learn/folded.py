"""A fast `Batch` that preprocesses the ten rows of W instead of the hundreds of images.

W·((raw − mean) / scale) = (W / scale)·raw − (W / scale)·mean, so the images need only be
converted to floats. `PlainBatch(scaler.apply(raw))` is the definition that this must match.
"""

import numpy as np

from linviz.learn.arrays import Bytes, Floats, Ints, pieces
from linviz.learn.linear import Linear
from linviz.learn.preprocess import Scaler


class FoldedBatch:
    def __init__(self, raw: Bytes, scaler: Scaler) -> None:
        self._raw = raw.astype(np.float32)
        self._scaler = scaler

    def times(self, weights: Floats) -> Floats:
        folded = weights / self._scaler.scale
        return self._raw @ np.ascontiguousarray(folded.T) - folded @ self._scaler.mean

    def weighted_sums(self, slopes: Floats) -> Floats:
        sums = slopes.T @ self._raw
        sums -= np.outer(slopes.sum(axis=0), self._scaler.mean)
        sums /= self._scaler.scale
        return sums


def scores_of(model: Linear, scaler: Scaler, vectors: Bytes, rows: Ints) -> Floats:
    """The scores of any number of stored images, converted a piece at a time."""
    scores = np.empty((len(rows), len(model.bias)), np.float32)
    for piece in pieces(len(rows), vectors.shape[1]):
        scores[piece] = model.scores(FoldedBatch(vectors[rows[piece]], scaler))
    return scores
