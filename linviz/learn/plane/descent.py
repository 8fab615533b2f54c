"""One model's training in the plane: its weights, its loss curve, and what has gone wrong."""

from typing import Generic

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.model import M
from linviz.learn.losses import Loss

_EXPLOSION = 100
"""A loss has diverged once it is this many times its first value, or this many times 1."""
_BINS = 150
_RECENT = 20


class Descent(Generic[M]):
    """Gradient descent on all the points at once."""

    def __init__(self, model: M) -> None:
        self.model: M = model
        self.diverged = False
        self.curve: list[tuple[int, float]] = []
        """(step, data loss plus penalty). A long curve keeps only its ends, peaks and dips."""

    @property
    def steps(self) -> int:
        return self.curve[-1][0] if self.curve else 0

    @property
    def overshoots(self) -> bool:
        """Whether the loss has lately been far above where it began."""
        return any(loss > 2 * self.curve[0][1] + 0.1 for _, loss in self.curve[-_RECENT:])

    def advance(self, X: Floats, y: Ints, loss: Loss, reg: float, lr: float, count: int) -> None:
        """Takes `count` steps, but stops at one that diverges, long before numbers overflow."""
        objective = sgd.objective(self.model, X, y, loss, reg)
        self.curve = self.curve or [(0, objective.total)]
        ceiling = max(_EXPLOSION * max(1, self.curve[0][1]), 2 * objective.total)
        for _ in range(count):
            if self.diverged:
                break
            self.model = sgd.step(self.model, _without_residue(objective), lr)
            objective = sgd.objective(self.model, X, y, loss, reg)
            self.curve.append((self.steps + 1, objective.total))
            self.diverged = objective.total > ceiling
        if len(self.curve) > 3 * _BINS:
            self._thin()

    def _thin(self) -> None:
        steps, losses = np.array(self.curve).T
        bins = steps * _BINS // (self.steps + 1)
        order = np.lexsort((losses, bins))
        lowest = np.flatnonzero(np.diff(bins, prepend=-1))
        # The entry before a bin's lowest is the highest of the bin before.
        kept = np.unique([0, *order[lowest], *order[lowest - 1], len(steps) - 1])
        self.curve = [self.curve[at] for at in kept]


def _without_residue(objective: sgd.Objective) -> dict[str, Floats]:
    """Pulls that cancel leave rounding errors, which would pick a winner among tied classes."""
    return {name: pull * (np.abs(pull) > 1e-14) for name, pull in objective.gradients.items()}
