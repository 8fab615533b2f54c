"""Several linear classifiers as one array, so that they share each batch and each NumPy call.

The arithmetic is that of `FoldedBatch` and `sgd`, operation for operation, down to the shape of
each matrix product. So a stacked run rounds exactly as it does alone. That matters, because a run
with a high learning rate turns the smallest difference into another result.
"""

from collections.abc import Sequence

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Floats, Ints, pieces
from linviz.learn.fast.folded import aligned_copy, as_strips, strip_width
from linviz.learn.linear import Linear, predict
from linviz.learn.losses import Loss
from linviz.learn.preprocess import Scaler

_WEIGHTS_AT_ONCE = 1 << 16
"""So many stay in the processor's cache from one operation of an update to the next."""


def _for_each_run(values: Sequence[float] | Floats) -> Floats:
    return np.array(values, np.float32)[:, None, None]


class Stack:
    """R runs that start from the same model. The arrays have the run as their first axis."""

    def __init__(self, first: Linear, regs: Sequence[float], scaler: Scaler) -> None:
        self._regs, self._scaler = np.array(regs, float), scaler
        self._W, self._b = (np.stack([own] * len(regs)) for own in (first.W, first.b))
        self._W_velocity, self._b_velocity = np.zeros_like(self._W), np.zeros_like(self._b)
        self._prepare()

    def model(self, run: int) -> Linear:
        return Linear(self._W[run].copy(), self._b[run].copy())

    def keep(self, runs: Array) -> None:
        """Drops the other runs."""
        self._regs, self._W, self._b = self._regs[runs], self._W[runs], self._b[runs]
        self._W_velocity, self._b_velocity = self._W_velocity[runs], self._b_velocity[runs]
        self._prepare()

    def objectives(self, raw: Bytes, y: Ints, loss: Loss) -> Floats:
        """Each run's data loss plus penalty on a batch, which the next `step` then learns from."""
        self._strips = as_strips(raw)
        scores = self._scores(self._strips)
        rows, labels = scores.reshape(-1, scores.shape[2]), np.tile(y, len(scores))
        self._d_scores = (loss.gradient(rows, labels) / len(y)).reshape(scores.shape)
        # Faster column by column. That rounds differently, but no weight depends on the result.
        data_losses = loss.values(np.asfortranarray(rows), labels).reshape(-1, len(y)).mean(axis=1)
        return data_losses + self._regs * self._squares

    def step(self, rates: Sequence[float], momentum: float) -> None:
        lr, twice_reg = _for_each_run(rates), _for_each_run(2 * self._regs)
        np.matmul(self._d_scores.swapaxes(1, 2), self._strips[:, None], out=self._products)
        b_gradient = self._d_scores.sum(axis=1)
        self._b_velocity = momentum * self._b_velocity + b_gradient
        self._b -= lr[:, 0] * self._b_velocity
        for runs in self._pieces:
            W, velocity = self._W[runs], self._W_velocity[runs]
            gradient, term = self._spare[:, : len(W)]
            self._in_strips(gradient)[:] = self._products[:, runs]
            gradient -= np.multiply(b_gradient[runs, :, None], self._scaler.mean, out=term)
            gradient /= self._scaler.scale
            gradient += np.multiply(twice_reg[runs], W, out=term)
            velocity *= momentum
            velocity += gradient
            W -= np.multiply(lr[runs], velocity, out=term)
            self._fold(runs)

    def count_right(self, vectors: Bytes, rows: Ints, labels: Ints) -> Ints:
        """How many of these images each run classifies correctly."""
        return (predict(self._scores(as_strips(vectors[rows]))) == labels[rows]).sum(axis=1)

    def _prepare(self) -> None:
        runs, classes, _ = self._W.shape
        self._pieces = pieces(runs, self._W[0].size, _WEIGHTS_AT_ONCE)
        self._spare = aligned_copy(np.stack([self._W[self._pieces[0]]] * 2))
        self._products = aligned_copy(self._in_strips(self._W))
        self._folded = aligned_copy(self._in_strips(self._W).swapaxes(2, 3))
        self._shifts = np.empty((runs, classes), np.float32)
        self._squares = np.empty(runs, np.float32)
        for piece in self._pieces:
            self._fold(piece)

    @staticmethod
    def _in_strips(weights: Floats) -> Floats:
        """A view of R × C × D as strips × R × C × strip width."""
        runs, classes, width = weights.shape
        return weights.reshape(runs, classes, -1, strip_width(width)).transpose(2, 0, 1, 3)

    def _fold(self, runs: slice) -> None:
        """Works out what the scores and the penalty need of the weights."""
        W = self._W[runs]
        folded = np.divide(W, self._scaler.scale, out=self._spare[0, : len(W)])
        self._folded[:, runs] = self._in_strips(folded).swapaxes(2, 3)
        self._shifts[runs] = folded @ self._scaler.mean
        self._squares[runs] = np.vecdot(W.reshape(len(W), -1), W.reshape(len(W), -1))

    def _scores(self, strips: Floats) -> Floats:
        """R × N × C. A strip stays in the processor's cache while it meets each run in turn."""
        products = (strips[:, None] @ self._folded).sum(axis=0)
        return products - self._shifts[:, None] + self._b[:, None]
