"""kNN on whole splits, and choosing its k and metric without the test images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Floats, Ints, evenly, pieces
from linviz.learn.base.errors import LinvizError, require_choice, require_number
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import stratified_order
from linviz.learn.fast.search import Index, build_index
from linviz.learn.fast.votes import count_votes, winner
from linviz.learn.registry.choices import MAX_K, METRICS
from linviz.learn.runs.training import TRAIN_SAMPLE

COURSE_KS = (1, 3, 5, 8, 10, 12, 15, 20, 50, 100)
SEARCHED_KS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 70, 100)
MAX_FOLDS = 20


def check_knn(ks: Sequence[int], metric: str) -> None:
    require_choice("The metric", metric, METRICS)
    if not len(ks):
        raise LinvizError("Give at least one value of k.")
    for k in ks:
        require_number("k", k, 1, MAX_K, whole=True)


def _predict(
    problem: Problem,
    index: Index,
    rows: Ints,
    ks: Sequence[int],
    report: Report,
    skip_self: bool = False,
) -> Ints:
    """Predictions for each k and row, from one search."""
    predicted = np.empty((len(ks), len(rows)), np.intp)
    for piece in pieces(len(rows), problem.vectors.shape[1], 1 << 25):
        part = stage(report, piece.start / len(rows), piece.stop / len(rows))
        found = index.search(problem.vectors[rows[piece]], max(ks) + skip_self, part).indices
        if skip_self and found.shape[1] > 1:
            itself_last = np.argsort(found == rows[piece, None], axis=1, kind="stable")
            found = np.take_along_axis(found, itself_last[:, :-1], axis=1)
        for position, k in enumerate(ks):
            votes = count_votes(problem.labels[found[:, :k]], len(problem.classes))
            predicted[position, piece] = winner(votes)
    return predicted


def knn_predictions(
    problem: Problem, part: str, k: int, metric: str, report: Report = silent
) -> Ints:
    """The predicted class of each image of a split. A training image does not vote for itself."""
    check_knn([k], metric)
    index = problem.index(metric, stage(report, 0, 0.1))
    rows = problem.split.part(part)
    return _predict(problem, index, rows, [k], stage(report, 0.1, 1), skip_self=part == "train")[0]


def make_folds(problem: Problem, count: int) -> list[Ints]:
    """Contiguous folds of an ordered split; otherwise seeded and stratified ones."""
    train, settings = problem.split.train, problem.split.settings
    require_number("The number of folds", count, 2, MAX_FOLDS, whole=True)
    if count > len(train):
        raise LinvizError(f"{count} folds need {count} training images; there are {len(train)}.")
    order = train if settings.ordered else stratified_order(train, problem.labels, settings.seed)
    return [np.sort(fold) for fold in np.array_split(order, count)]


@dataclass(frozen=True, eq=False)
class KCurve:
    """Accuracy against k for one metric."""

    metric: str
    ks: tuple[int, ...]
    folds: Floats
    """The accuracies: a row for each fold, a column for each k. Without folds there is one row."""

    @property
    def mean(self) -> Floats:
        return self.folds.mean(axis=0)

    @property
    def deviation(self) -> Floats:
        return self.folds.std(axis=0)


def _accuracies(
    problem: Problem, index: Index, rows: Ints, ks: Sequence[int], report: Report
) -> Floats:
    return (_predict(problem, index, rows, ks, report) == problem.labels[rows]).mean(axis=1)


def _curve_on(
    problem: Problem, rows: Ints, metric: str, ks: Sequence[int], report: Report
) -> KCurve:
    check_knn(ks, metric)
    index = problem.index(metric, stage(report, 0, 0.1))
    found = _accuracies(problem, index, rows, ks, stage(report, 0.1, 1))
    return KCurve(metric, tuple(ks), found[None])


def validation_curve(
    problem: Problem, metric: str, ks: Sequence[int], report: Report = silent
) -> KCurve:
    return _curve_on(problem, problem.split.held_out("validation"), metric, ks, report)


def training_curve(
    problem: Problem, metric: str, ks: Sequence[int], report: Report = silent
) -> KCurve:
    """Accuracy on training images. Each is its own nearest neighbour, so k = 1 looks perfect."""
    return _curve_on(problem, evenly(problem.split.train, TRAIN_SAMPLE), metric, ks, report)


def cross_validation_curve(
    problem: Problem, metric: str, ks: Sequence[int], count: int, report: Report = silent
) -> KCurve:
    check_knn(ks, metric)
    rows = []
    for number, fold in enumerate(make_folds(problem, count)):
        label = f"{METRICS[metric]}, fold {number + 1} of {count}"
        part = stage(report, number / count, (number + 1) / count, label)
        others = np.setdiff1d(problem.split.train, fold)
        layout = problem.representation.layout
        index = build_index(problem.vectors, others, layout, metric, stage(part, 0, 0.1))
        rows.append(_accuracies(problem, index, fold, ks, stage(part, 0.1, 1)))
    return KCurve(metric, tuple(ks), np.array(rows))


def best_choice(curves: Sequence[KCurve]) -> tuple[KCurve, int]:
    """The curve, and the position on it, with the best mean accuracy. Ties go to the lowest k."""
    choices = [(curve, position) for curve in curves for position in range(len(curve.ks))]
    return max(choices, key=lambda c: (round(float(c[0].mean[c[1]]), 12), -c[0].ks[c[1]]))
