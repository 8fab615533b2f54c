"""The two losses and the penalty, each with its derivative beside it.

`scores` is N × C, one row an image, and `y` holds each row's true class.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from linviz.learn.base.arrays import Floats, Ints


class Loss(Protocol):
    def values(self, scores: Floats, y: Ints) -> Floats:
        """Each image's loss, L_i."""

    def gradient(self, scores: Floats, y: Ints) -> Floats:
        """The derivative of each L_i by that image's scores."""


def true_class(y: Ints) -> tuple[Ints, Ints]:
    """Indexes the true class's entry in each row: `scores[true_class(y)]` is s_y."""
    return np.arange(len(y)), y


def log_probabilities(scores: Floats) -> Floats:
    """log p_j = s_j − log Σ_k exp(s_k), after subtracting the top score to keep exp finite."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def probabilities(scores: Floats) -> Floats:
    """p_j = exp(s_j) / Σ_k exp(s_k)"""
    return np.exp(log_probabilities(scores))


@dataclass(frozen=True)
class Softmax:
    def values(self, scores: Floats, y: Ints) -> Floats:
        """L_i = −log p_y"""
        return 0.0 - log_probabilities(scores)[true_class(y)]  # A bare minus would give −0.0.

    def gradient(self, scores: Floats, y: Ints) -> Floats:
        """∂L_i/∂s_j = p_j for a wrong class, and p_y − 1 for the true one"""
        d_scores = probabilities(scores)
        d_scores[true_class(y)] -= 1
        return d_scores


@dataclass(frozen=True)
class Svm:
    delta: float = 1.0

    def margins(self, scores: Floats, y: Ints) -> Floats:
        """max(0, s_j − s_y + Δ) for each wrong class j, and 0 for the true one"""
        margins = np.maximum(0, scores - scores[true_class(y)][:, None] + self.delta)
        margins[true_class(y)] = 0
        return margins

    def values(self, scores: Floats, y: Ints) -> Floats:
        """L_i = Σ_{j≠y} max(0, s_j − s_y + Δ)"""
        return self.margins(scores, y).sum(axis=1)

    def gradient(self, scores: Floats, y: Ints) -> Floats:
        """∂L_i/∂s_j = 1 for each class inside the margin; the true class gets minus their count"""
        d_scores = (self.margins(scores, y) > 0).astype(scores.dtype)
        d_scores[true_class(y)] = -d_scores.sum(axis=1)
        return d_scores


def penalty(W: Floats, reg: float) -> float:
    """λ·ΣW², with no ½. Biases are not penalized."""
    return reg * float(np.vdot(W, W))


def penalty_gradient(W: Floats, reg: float) -> Floats:
    """2λW"""
    return 2 * reg * W
