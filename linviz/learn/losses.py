"""The two losses and the penalty, each with its derivative beside it.

`scores` is N × C, one row an image, and `labels` holds each row's true class y.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from linviz.learn.base.arrays import Floats, Ints

LOSSES = {"softmax": "Softmax", "svm": "SVM"}


class Loss(Protocol):
    def values(self, scores: Floats, labels: Ints) -> Floats:
        """Each image's loss, L_i."""

    def gradient(self, scores: Floats, labels: Ints) -> Floats:
        """The derivative of each L_i by that image's scores."""

    def at_zero(self, classes: int) -> float:
        """The loss when all scores are equal, as they nearly are before training."""

    def at_zero_formula(self, classes: int) -> str:
        """How that value comes about."""


def _true(labels: Ints) -> tuple[Ints, Ints]:
    """Indexes the true class's entry in each row."""
    return np.arange(len(labels)), labels


def log_probabilities(scores: Floats) -> Floats:
    """log p_j = s_j − log Σ_k exp(s_k), with the top score taken out so that exp stays finite."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def probabilities(scores: Floats) -> Floats:
    """p_j = exp(s_j) / Σ_k exp(s_k)"""
    return np.exp(log_probabilities(scores))


@dataclass(frozen=True)
class Softmax:
    def values(self, scores: Floats, labels: Ints) -> Floats:
        """L_i = −log p_y"""
        return 0.0 - log_probabilities(scores)[_true(labels)]

    def gradient(self, scores: Floats, labels: Ints) -> Floats:
        """∂L_i/∂s_j = p_j, less 1 for the true class"""
        slope = probabilities(scores)
        slope[_true(labels)] -= 1
        return slope

    def at_zero(self, classes: int) -> float:
        return float(np.log(classes))

    def at_zero_formula(self, classes: int) -> str:
        return f"log {classes}"


@dataclass(frozen=True)
class Svm:
    delta: float = 1.0

    def margins(self, scores: Floats, labels: Ints) -> Floats:
        """max(0, s_j − s_y + Δ) for each wrong class j, and 0 for the true one"""
        margins = np.maximum(0, scores - scores[_true(labels)][:, None] + self.delta)
        margins[_true(labels)] = 0
        return margins

    def values(self, scores: Floats, labels: Ints) -> Floats:
        """L_i = Σ_{j≠y} max(0, s_j − s_y + Δ)"""
        return self.margins(scores, labels).sum(axis=1)

    def gradient(self, scores: Floats, labels: Ints) -> Floats:
        """∂L_i/∂s_j = 1 for each class inside the margin; the true class gets minus their count"""
        slope = (self.margins(scores, labels) > 0).astype(scores.dtype)
        slope[_true(labels)] = -slope.sum(axis=1)
        return slope

    def at_zero(self, classes: int) -> float:
        return (classes - 1) * self.delta

    def at_zero_formula(self, classes: int) -> str:
        return f"({classes} − 1)·{self.delta:g}"


def make_loss(name: str, delta: float = 1.0) -> Loss:
    return Svm(delta) if name == "svm" else Softmax()


def penalty(weights: Floats, reg: float) -> float:
    """λ·ΣW², with no ½. The bias is not penalized."""
    return reg * float(np.vdot(weights, weights))


def penalty_gradient(weights: Floats, reg: float) -> Floats:
    """2λW"""
    return 2 * reg * weights
