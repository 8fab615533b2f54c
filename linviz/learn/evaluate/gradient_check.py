"""Comparing the gradient's formula with the loss's change when a weight is nudged."""

from dataclasses import dataclass, replace

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Floats
from linviz.learn.base.model import Model
from linviz.learn.losses import Loss

_AGREEMENT = 1e-5
_KINK = 0.1
"""A nudge moves a score by 1e-5 at most. If ∂L/∂s changes by more than this, it has jumped."""


@dataclass(frozen=True, eq=False)
class GradientCheck:
    """A probe nudges one weight. Each gives a derivative by formula and one by measurement."""

    analytic: Floats
    numerical: Floats
    on_kink: int
    """How many probes were left out because they crossed a kink, where no derivative exists."""
    rounding: float = 0.0
    """How far rounding alone may move a numerical derivative."""

    @property
    def error(self) -> float:
        """The relative error over all probes.

        When softmax is nearly certain, its gradient is too small for a nudge to measure. The
        divisor has a lower limit, so that rounding noise does not then count as an error.
        """
        floor = self.rounding * len(self.analytic) ** 0.5 / _AGREEMENT
        size = max(float(np.linalg.norm(self.analytic) + np.linalg.norm(self.numerical)), floor)
        return float(np.linalg.norm(self.analytic - self.numerical) / size) if size else 0.0

    @property
    def agrees(self) -> bool:
        return len(self.analytic) > 0 and self.error < _AGREEMENT


def check_gradient(
    model: Model, x: Floats, label: int, loss: Loss, reg: float, probes: int = 24
) -> GradientCheck:
    """Compare the gradient with (L(W + h) − L(W − h)) / 2h, for a seeded sample of the weights."""
    exact = type(model)(**{n: values.astype(np.float64) for n, values in model.parameters.items()})
    X, y = x[None], np.array([label])
    objective = sgd.objective(exact, X, y, loss, reg)
    h = 1e-5 / max(1.0, float(np.abs(x).max()))
    random = np.random.RandomState(0)
    pairs, on_kink, largest = [], 0, max(1.0, objective.total)
    for probe in range(probes):
        name = exact.penalized[probe % len(exact.penalized)]
        W = exact.parameters[name]
        place = (label + probe) % len(W), random.randint(W.shape[1])
        nudge = np.zeros_like(W)
        nudge[place] = h
        up, down = (replace(exact, **{name: W + sign * nudge}) for sign in (1, -1))
        jump = loss.gradient(up.scores(X), y) - loss.gradient(down.scores(X), y)
        if np.abs(jump).max() > _KINK:
            on_kink += 1
        else:
            above, below = (sgd.objective(m, X, y, loss, reg).total for m in (up, down))
            pairs.append((objective.gradients[name][place], (above - below) / (2 * h)))
            largest = max(largest, above, below)
    analytic, numerical = np.array(pairs).reshape(-1, 2).T
    rounding = 2 * float(np.spacing(largest)) / h
    return GradientCheck(analytic, numerical, on_kink, rounding)
