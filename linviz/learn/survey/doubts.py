"""Finding labels that the other images contradict."""

from dataclasses import dataclass, replace

import numpy as np

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.work import Report, one_blas_thread, silent, stage
from linviz.learn.data.problem import Problem
from linviz.learn.fast.batches import scores_of
from linviz.learn.fast.votes import count_votes
from linviz.learn.losses import probabilities, true_class
from linviz.learn.runs.defaults import make_plan
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import train
from linviz.learn.survey.duplicates import MOST_AUDITED
from linviz.learn.survey.maps import nearest_others, sample_of

_FOLDS = 5
_STEPS = 500
_SHORTLIST = 3_000


@dataclass(frozen=True)
class DoubtfulLabel:
    image: int
    suggested: int
    support: float
    """For its label, from 0 to 1."""
    margin: float
    """The support for the suggested class, less that for the label: above 0, and at most 1."""
    witnesses: tuple[int, ...]
    """Those of its nearest neighbours that have the suggested class, nearest first."""


def out_of_fold_probabilities(problem: Problem, rows: Ints, report: Report = silent) -> Floats:
    """Each image is scored by a softmax classifier that has not seen it."""
    folds = min(_FOLDS, len(rows))
    shuffled = np.random.RandomState(0).permutation(len(rows))
    by_class = shuffled[np.argsort(problem.labels[rows][shuffled], kind="stable")]
    found = np.empty((len(rows), len(problem.classes)), np.float32)
    for fold in range(folds):
        held_out = by_class[fold::folds]
        split = replace(problem.split, train=np.delete(rows, held_out), validation=rows[:0])
        others, settings = Problem(problem.dataset, split, problem.encoding), Settings(steps=_STEPS)
        with one_blas_thread():
            for last in train(others, settings, make_plan(others, settings)):
                report((fold + last.step / _STEPS) / folds, "Training without each fifth")
        scaler = others.scaler(settings.preprocessing)
        found[held_out] = probabilities(
            scores_of(last.model, scaler, problem.vectors, rows[held_out])
        )
    return found


def find_doubtful_labels(problem: Problem, report: Report = silent) -> list[DoubtfulLabel]:
    """The least supported first. Support is the mean of a probability and a share of the vote."""
    rows, classes = sample_of(problem, MOST_AUDITED), len(problem.classes)
    if classes < 2 or len(rows) < 3:
        return []
    predicted = out_of_fold_probabilities(problem, rows, stage(report, 0, 0.7))
    # Neighbours take longer to find, so only the images that the classifier doubts get a vote.
    listed = np.argsort(predicted[true_class(problem.labels[rows])], kind="stable")[:_SHORTLIST]
    asked = rows[listed]
    neighbours = nearest_others(problem, rows, asked, "l2", stage(report, 0.7, 1))
    votes = count_votes(problem.labels[neighbours], classes) / neighbours.shape[1]
    support = (predicted[listed] + votes) / 2
    own, suggested = support[true_class(problem.labels[asked])], support.argmax(axis=1)
    margins = support.max(axis=1) - own
    return [
        DoubtfulLabel(
            int(asked[at]),
            int(suggested[at]),
            float(own[at]),
            float(margins[at]),
            tuple(int(n) for n in neighbours[at] if problem.labels[n] == suggested[at]),
        )
        for at in np.argsort(own, kind="stable")
        if margins[at] > 0
    ]
