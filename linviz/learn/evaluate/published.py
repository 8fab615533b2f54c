"""The CS231n course's CIFAR-10 figures, recomputed by its own protocols."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.work import Report, stage
from linviz.learn.data.dataset import TEST, TRAIN, Dataset
from linviz.learn.data.problem import make_problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoring import score
from linviz.learn.evaluate.validation import (
    COURSE_KS,
    best_choice,
    cross_validation_curve,
    knn_predictions,
)
from linviz.learn.knn import METRICS
from linviz.learn.losses import LOSSES
from linviz.learn.runs.settings import course_recipe, make_plan
from linviz.learn.runs.training import train


@dataclass(frozen=True)
class Figure:
    what: str
    published: str
    computed: str
    uses_test: bool = False


def is_cifar10(dataset: Dataset) -> bool:
    counts = np.bincount(dataset.origin, minlength=3)
    sizes = counts[TRAIN], counts[TEST], len(dataset.classes)
    return dataset.shape == (32, 32, 3) and sizes == (50_000, 10_000, 10)


def reproduce(dataset: Dataset, report: Report) -> Iterator[Figure]:
    """The quick figures first."""
    small = make_problem(dataset, SplitSettings(5_000, 0, 500, ordered=True))
    predicted = knn_predictions(small, "test", 1, "l2", stage(report, 0, 0.03))
    found = score(predicted, dataset.labels[small.split.test])
    yield Figure("1-NN, L2, 5,000 train, 500 test", "about 27%", f"{found.accuracy:.1%}", True)

    folds = cross_validation_curve(small, "l2", COURSE_KS, 5, stage(report, 0.03, 0.15))
    _, best = best_choice([folds])
    computed = f"k = {folds.ks[best]}: {folds.mean[best]:.1%}"
    yield Figure("Best k by 5 folds of those 5,000, L2", "not given", computed)

    linear = make_problem(dataset, SplitSettings(49_000, 1_000, 0, ordered=True))
    for number, loss in enumerate(LOSSES):
        settings = course_recipe(loss)
        plan = make_plan(linear, settings)
        part = stage(report, 0.15 + 0.08 * number, 0.23 + 0.08 * number)
        for last in train(linear, settings, plan):
            part(last.step / plan.steps, f"Training {LOSSES[loss]}")
        assert last.evaluation is not None
        accuracy = f"{last.evaluation.validation_accuracy:.1%}"
        yield Figure(f"{LOSSES[loss]}, course's recipe, validation", "not given", accuracy)

    whole = make_problem(dataset, SplitSettings(50_000, 0, 10_000, ordered=True))
    for metric, published, span in (("l2", "35.4%", (0.31, 0.5)), ("l1", "38.6%", (0.5, 1))):
        predicted = knn_predictions(whole, "test", 1, metric, stage(report, *span))
        found = score(predicted, dataset.labels[whole.split.test])
        what = f"1-NN, {METRICS[metric]}, 50,000 train, 10,000 test"
        yield Figure(what, published, f"{found.accuracy:.2%}", True)
