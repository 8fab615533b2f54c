"""Work without a window: the steps that the Python API and the command line share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.library import Location, encode_cached, open_dataset
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, stage
from linviz.learn.data.problem import Problem, make_problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.validation import best_choice, check_knn, cross_validation_curve
from linviz.learn.runs.run import Run, finished_run
from linviz.learn.runs.settings import Settings
from linviz.wording.runs import divergence_advice


@dataclass(frozen=True, eq=False)
class Loaded:
    """A problem, and where its data set is."""

    problem: Problem
    location: Location

    def experiment(self, run: Run) -> Experiment:
        card = DataCard.of(self.problem.dataset, self.location)
        return Experiment(
            card, run.split, run.representation.name, run.settings, runs={1: run}, current_run=1
        )


def load(
    data: str | os.PathLike[str],
    size: int | None,
    split: SplitSettings,
    features: str,
    report: Report,
) -> Loaded:
    location = Location.of(data, size)
    dataset = open_dataset(location, report)
    return Loaded(make_problem(dataset, split, features, report, encode_cached), location)


def train(problem: Problem, settings: Settings, report: Report) -> Run:
    """A run that diverges is an error."""
    run = finished_run(problem, settings, report)
    if run.outcome == "diverged":
        raise LinvizError(divergence_advice(problem, run))
    return run


def cross_validate(
    problem: Problem, folds: int, ks: Sequence[int], metrics: Sequence[str], report: Report
) -> dict[str, Any]:
    """kNN accuracy over folds of the training split, as `linviz cv --json` prints it."""
    if not metrics:
        raise LinvizError("Give at least one metric.")
    for metric in metrics:
        check_knn(ks, metric)
    share = 1 / len(metrics)
    curves = [
        cross_validation_curve(
            problem, metric, ks, folds, stage(report, n * share, (n + 1) * share)
        )
        for n, metric in enumerate(metrics)
    ]
    results = {
        (curve, at): {
            "metric": curve.metric,
            "k": k,
            "folds": curve.folds[:, at].tolist(),
            "mean": float(curve.mean[at]),
        }
        for curve in curves
        for at, k in enumerate(curve.ks)
    }
    return {"results": list(results.values()), "best": results[best_choice(curves)]}
