"""The linear classifier on the plane's points."""

from dataclasses import dataclass

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Array, Floats, Ints
from linviz.learn.base.model import M, Model
from linviz.learn.linear import Linear, predict
from linviz.learn.losses import Loss
from linviz.learn.plane.points import TERMS
from linviz.learn.registry.losses import LOSSES, make_loss


def first_model(classes: int, terms: str, seed: int) -> Linear:
    """Random weights, large enough that their arrows can be grabbed."""
    # With the same seed as the points, W would classify them from the start and leave nothing to
    # learn. With this offset it starts partly right.
    random = np.random.RandomState(seed + 8)
    W = random.uniform(-0.3, 0.3, (classes, len(TERMS[terms])))
    angle = random.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(classes) / classes
    W[:, :2] += np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return Linear(W.round(2), np.zeros(classes))


@dataclass(frozen=True, eq=False)
class PointScores:
    """Each point's scores and loss, whether it is misclassified, and the objective's parts."""

    scores: Floats
    losses: Floats
    wrong: Array
    data_loss: float
    penalty: float


def score_points(model: Model, X: Floats, y: Ints, loss: Loss, reg: float) -> PointScores:
    scores, objective = model.scores(X), sgd.objective(model, X, y, loss, reg)
    wrong = predict(scores) != y
    return PointScores(
        scores, loss.values(scores, y), wrong, objective.data_loss, objective.penalty
    )


def descend(model: M, X: Floats, y: Ints, loss_name: str, reg: float, steps: int) -> M:
    """Gradient descent on all the points at once, at a learning rate derived from them."""
    with_bias = np.column_stack([X, np.ones(len(X))])
    curvature = np.linalg.norm(with_bias, 2) ** 2 / len(X) + 4 * reg
    kind, classes = LOSSES[loss_name], model.scores(X[:1]).shape[1]
    factor = kind.plane_rate_factor or 1.5 / kind.curvature(classes, 1.0)
    lr, loss = float(1 / curvature) * factor, make_loss(loss_name)
    for _ in range(steps):
        model = sgd.step(model, sgd.objective(model, X, y, loss, reg).gradients, lr)
    return model
