"""The linear classifier: its scores, its objective and the objective's gradient."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.losses import Loss, penalty, penalty_gradient


class Batch(Protocol):
    """N preprocessed images x, as far as the classifier needs them: two matrix products."""

    def times(self, weights: Floats) -> Floats:
        """Wx for each image: N × C."""

    def weighted_sums(self, slopes: Floats) -> Floats:
        """Σ_i slopes_ij · x_i for each class j: C × D."""


@dataclass(frozen=True)
class PlainBatch:
    x: Floats

    def times(self, weights: Floats) -> Floats:
        return self.x @ weights.T

    def weighted_sums(self, slopes: Floats) -> Floats:
        return slopes.T @ self.x


@dataclass(frozen=True, eq=False)
class Linear:
    """W (C × D) and b (C). A gradient has the same form, so it is a `Linear` too."""

    weights: Floats
    bias: Floats

    def scores(self, batch: Batch) -> Floats:
        """s = Wx + b"""
        return batch.times(self.weights) + self.bias

    def plus(self, factor: float, other: "Linear") -> "Linear":
        return Linear(self.weights + factor * other.weights, self.bias + factor * other.bias)


@dataclass(frozen=True, eq=False)
class Objective:
    data_loss: float
    penalty: float
    gradient: Linear

    @property
    def total(self) -> float:
        return self.data_loss + self.penalty


def objective(model: Linear, batch: Batch, labels: Ints, loss: Loss, reg: float) -> Objective:
    """L = (1/N) Σ L_i + λ·ΣW², and its gradient by the chain rule through s = Wx + b."""
    scores = model.scores(batch)
    slopes = loss.gradient(scores, labels) / len(labels)
    by_weights = batch.weighted_sums(slopes) + penalty_gradient(model.weights, reg)
    return Objective(
        data_loss=float(loss.values(scores, labels).mean()),
        penalty=penalty(model.weights, reg),
        gradient=Linear(by_weights, slopes.sum(axis=0)),
    )


def predict(scores: Floats) -> Ints:
    """The class with the highest score; the lower class index if scores are equal."""
    return np.argmax(scores, axis=-1)
