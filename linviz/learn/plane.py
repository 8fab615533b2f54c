"""Both classifiers on points in the plane, where all that they do can be seen."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Floats, Ints
from linviz.learn.knn import as_distance, count_votes, differences, leaders, winner
from linviz.learn.linear import Linear, PlainBatch, objective, predict
from linviz.learn.losses import Loss, Svm

REACH = 3.0
"""Points lie within this distance of both axes."""
MAX_POINTS = 300
TIE = -1
SHAPES = {
    "blobs": "Blobs",
    "overlapping": "Overlapping",
    "xor": "XOR",
    "ring": "Ring",
    "multimodal": "Multi-modal",
}
TERMS = {"plain": ("x", "y"), "polar": ("r", "θ"), "quadratic": ("x", "y", "x²", "xy", "y²")}
_PER_CLASS = 24
_UNITS = 100
"""Distances are taken between whole hundredths, so that ties are exact, as between images."""


def snap(points: Floats) -> Floats:
    return np.rint(np.clip(points, -REACH, REACH) * _UNITS) / _UNITS


def make_points(shape: str, classes: int, seed: int) -> tuple[Floats, Ints]:
    random = np.random.RandomState(seed)
    labels = np.repeat(np.arange(classes), _PER_CLASS)
    count, turn = len(labels), random.uniform(0, 2 * np.pi)
    mode = np.arange(count) % 2
    angle: Floats
    if shape == "ring":
        radius = 0.45 + 2.2 * labels / (classes - 1)
        angle = turn + 2 * np.pi * (np.arange(count) + random.uniform(size=count)) / _PER_CLASS
        noise = 0.32 / classes
    elif shape == "xor":  # Each class holds two opposite wedges.
        radius = random.uniform(1.3, 2.5, count)
        angle, noise = np.pi * (mode + (labels + 0.5) / classes), 0.6 / classes
    elif shape == "multimodal":  # Two clusters a class, and another class between any two.
        places = labels + classes * mode
        radius = random.uniform(1.2, 2.5, 2 * classes)[places]
        angle, noise = turn + np.pi * places / classes, 0.2
    else:
        radius = np.full(count, 1.8 if shape == "blobs" else 1.0)
        angle = turn + 2 * np.pi * labels / classes
        noise = 0.55 - 0.05 * classes if shape == "blobs" else 0.8
    centres = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return snap(centres + noise * random.standard_normal((count, 2))), labels


def lift(points: Floats, terms: str) -> Floats:
    """The classifier's input for each point (… × 2): its coordinates, or terms made from them."""
    x, y = points[..., 0], points[..., 1]
    if terms == "polar":
        return np.stack([np.hypot(x, y), np.arctan2(y, x)], axis=-1)
    if terms == "quadratic":
        return np.stack([x, y, x * x, x * y, y * y], axis=-1)
    return points


def first_model(classes: int, terms: str, seed: int) -> Linear:
    """Random weights, large enough to have arrows that can be grabbed."""
    # With the points' own seed they would aim at them. This one starts partly right.
    random = np.random.RandomState(seed + 8)
    weights = random.uniform(-0.3, 0.3, (classes, len(TERMS[terms])))
    angle = random.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(classes) / classes
    weights[:, :2] += np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return Linear(weights.round(2), np.zeros(classes))


@dataclass(frozen=True, eq=False)
class Assessment:
    scores: Floats
    losses: Floats
    wrong: Array
    data_loss: float
    penalty: float


def assess(model: Linear, x: Floats, labels: Ints, loss: Loss, reg: float) -> Assessment:
    batch = PlainBatch(x)
    scores, found = model.scores(batch), objective(model, batch, labels, loss, reg)
    wrong = predict(scores) != labels
    return Assessment(scores, loss.values(scores, labels), wrong, found.data_loss, found.penalty)


def _safe_rate(x: Floats, reg: float) -> float:
    """A learning rate that suits these inputs, by the rule used for images."""
    with_bias = np.column_stack([x, np.ones(len(x))])
    return float(1 / (np.linalg.norm(with_bias, 2) ** 2 / len(x) + 4 * reg))


def descend(model: Linear, x: Floats, labels: Ints, loss: Loss, reg: float, steps: int) -> Linear:
    """Gradient descent on all the points at once."""
    lr = _safe_rate(x, reg) * (0.4 if isinstance(loss, Svm) else 1.5)
    for _ in range(steps):
        model = model.plus(-lr, objective(model, PlainBatch(x), labels, loss, reg).gradient)
    return model


def leads(model: Linear, xs: Floats, ys: Floats, terms: str) -> Floats:
    """C × rows × columns: by how much each class beats its best rival across a grid.

    A class's region is where its lead is positive, and its SVM margin where the lead is Δ.
    """
    x = lift(np.stack(np.meshgrid(xs, ys), axis=-1), terms)
    scores = model.scores(PlainBatch(x.reshape(-1, x.shape[-1]))).T.copy()
    rivals = np.stack([np.delete(scores, own, axis=0).max(axis=0) for own in range(len(scores))])
    return (scores - rivals).reshape(-1, len(ys), len(xs))


def regions(lead: Floats) -> Ints:
    """The winning class at each place of the grid, or TIE."""
    return np.where(lead.max(axis=0) > 0, lead.argmax(axis=0), TIE)


def neighbours_of(points: Floats, place: Floats, k: int, metric: str) -> tuple[Ints, Floats]:
    """The k points nearest to one place, in order, and their distances."""
    own, at = (np.rint(v * _UNITS).astype(np.int32) for v in (points, place))
    sums = differences(own, at, metric).sum(axis=1)
    order = np.argsort(sums, kind="stable")[:k]
    return order, as_distance(sums[order], metric) / _UNITS


def neighbours_across(points: Floats, xs: Floats, ys: Floats, k: int, metric: str) -> Ints:
    """Rows × columns × k: the nearest points, in no order, to each place of a grid."""
    count, k = len(points), min(k, len(points))
    own, across, down = (np.rint(v * _UNITS).astype(np.int32) for v in (points, xs, ys))
    columns = differences(across[:, None], own[:, 0], metric)
    rows = differences(down[:, None], own[:, 1], metric)
    # 32 bits are faster, and enough unless the view is far wider than it is tall.
    if (int(columns.max()) + int(rows.max()) + 1) * count >= 2**31:
        columns, rows = columns.astype(np.int64), rows.astype(np.int64)
    # With the index in the last place, equal distances put the lower index first.
    keys: Array = rows[:, None] * count + (columns * count + np.arange(count, dtype=np.int32))
    keys.partition(k - 1, axis=-1)
    return keys[..., :k] % count


def knn_regions(neighbour_labels: Ints, classes: int) -> Ints:
    """The class that wins each vote, or TIE."""
    votes = count_votes(neighbour_labels, classes)
    return np.where(leaders(votes).sum(axis=-1) > 1, TIE, winner(votes))
