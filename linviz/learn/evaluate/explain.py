"""One image's way through the classifier, by the same functions that train it."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats
from linviz.learn.linear import Linear, PlainBatch, objective
from linviz.learn.losses import Loss, Softmax, Svm, penalty_gradient, probabilities
from linviz.learn.preprocess import Scaler

LECTURE_CLASSES = ("cat", "car", "frog")
LECTURE_SCORES = ((3.2, 5.1, -1.7), (1.3, 4.9, 2.0), (2.2, 2.5, -3.1))
"""The lecture's worked example: the scores of a cat, a car and a frog image."""

_AGREEMENT = 1e-5


@dataclass(frozen=True, eq=False)
class Chain:
    """From the stored values to the scores."""

    x: Floats
    products: Floats
    """C × D: each weight times its input."""
    sums: Floats
    scores: Floats


def follow(model: Linear, scaler: Scaler, vector: Bytes) -> Chain:
    x = scaler.apply(vector).astype(np.float64)
    batch = PlainBatch(x[None])
    return Chain(x, model.weights * x, batch.times(model.weights)[0], model.scores(batch)[0])


@dataclass(frozen=True, eq=False)
class Judgement:
    """What the two losses make of one image's scores."""

    margins: Floats
    probabilities: Floats
    svm: float
    softmax: float


def judge(scores: Floats, label: int, delta: float) -> Judgement:
    row, labels = scores[None], np.array([label])
    return Judgement(
        margins=Svm(delta).margins(row, labels)[0],
        probabilities=probabilities(scores),
        svm=float(Svm(delta).values(row, labels)[0]),
        softmax=float(Softmax().values(row, labels)[0]),
    )


def between_extremes(scores: Floats) -> Floats:
    """Each score's place between the lowest, 0, and the highest, 1."""
    return (scores - scores.min()) / (np.ptp(scores) or 1)


def lecture_losses(loss: Loss) -> tuple[Floats, float]:
    """The three losses of the worked example, and their mean."""
    values = loss.values(np.array(LECTURE_SCORES), np.arange(3))
    return values, float(values.mean())


def slopes(loss: Loss, scores: Floats, label: int) -> Floats:
    return loss.gradient(scores[None], np.array([label]))[0]


def loss_along(loss: Loss, scores: Floats, label: int, true_scores: Floats) -> Floats:
    """The loss as the true class's score moves and the others stay."""
    rows = np.tile(scores, (len(true_scores), 1))
    rows[:, label] = true_scores
    return loss.values(rows, np.full(len(rows), label))


def step_change(model: Linear, x: Floats, by_score: Floats, reg: float, lr: float) -> Floats:
    """What one plain gradient step on this image adds to W: −η(∂L/∂s · x + 2λW)."""
    by_weights = PlainBatch(x[None]).weighted_sums(by_score[None])
    return -lr * (by_weights + penalty_gradient(model.weights, reg))


@dataclass(frozen=True, eq=False)
class GradientCheck:
    analytic: Floats
    numerical: Floats
    on_hinge: int
    """How many probes were left out because they crossed a hinge, where no derivative exists."""
    rounding: float = 0.0
    """How far rounding alone may move a numerical slope."""

    @property
    def error(self) -> float:
        """The relative error of the probes as a whole.

        The slopes of a very sure softmax are smaller than a nudge can resolve, so the size that
        the error is relative to has a floor.
        """
        floor = self.rounding * len(self.analytic) ** 0.5 / _AGREEMENT
        size = max(float(np.linalg.norm(self.analytic) + np.linalg.norm(self.numerical)), floor)
        return float(np.linalg.norm(self.analytic - self.numerical) / size) if size else 0.0

    @property
    def agrees(self) -> bool:
        return len(self.analytic) > 0 and self.error < _AGREEMENT


def check_gradient(
    model: Linear, x: Floats, label: int, loss: Loss, reg: float, probes: int = 24
) -> GradientCheck:
    """Compare the gradient with (L(W + h) − L(W − h)) / 2h, for a seeded sample of the weights."""
    exact = Linear(model.weights.astype(np.float64), model.bias.astype(np.float64))
    batch, labels = PlainBatch(x[None]), np.array([label])
    found = objective(exact, batch, labels, loss, reg)
    h = 1e-5 / max(1.0, float(np.abs(x).max()))
    random = np.random.RandomState(0)
    pairs, on_hinge = [], 0
    for probe in range(probes):
        place = (label + probe) % len(exact.bias), random.randint(len(x))
        nudge = Linear(np.zeros_like(exact.weights), np.zeros_like(exact.bias))
        nudge.weights[place] = 1
        up, down = (objective(exact.plus(s * h, nudge), batch, labels, loss, reg) for s in (1, -1))
        if isinstance(loss, Svm) and not np.array_equal(up.gradient.bias, down.gradient.bias):
            on_hinge += 1
        else:
            pairs.append((found.gradient.weights[place], (up.total - down.total) / (2 * h)))
    analytic, numerical = np.array(pairs).reshape(-1, 2).T
    rounding = 2 * float(np.spacing(max(1.0, found.total))) / h
    return GradientCheck(analytic, numerical, on_hinge, rounding)
