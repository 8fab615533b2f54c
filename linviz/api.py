"""The public Python API, which the command line also uses. See docs/command-line-and-api.md."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linviz.files.experiments.experiment import DataCard, Experiment, save_experiment
from linviz.files.library import Location, open_dataset, prepare
from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.errors import LinvizError, require_number
from linviz.learn.base.work import Report, one_blas_thread, silent, stage
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoring import Score, score
from linviz.learn.evaluate.validation import (
    COURSE_KS,
    best_choice,
    check_knn,
    cross_validation_curve,
    knn_predictions,
)
from linviz.learn.linear import predict
from linviz.learn.losses import Loss, Softmax, Svm
from linviz.learn.runs import training
from linviz.learn.runs.run import Run, new_run, run_checkpoints
from linviz.learn.runs.settings import Settings


class Data:
    """A data set, split and represented. `load` makes one."""

    def __init__(self, problem: Problem, location: Location) -> None:
        self._problem = problem
        self._location = location

    @property
    def classes(self) -> tuple[str, ...]:
        return self._problem.classes

    def images(self, split: str) -> Bytes:
        """The N × H × W × C bytes of "train", "validation" or "test"."""
        return self._problem.dataset.images[self._problem.split.part(split)]

    def labels(self, split: str) -> Ints:
        """Each image's index into `classes`."""
        return self._problem.labels[self._problem.split.part(split)]


class Model:
    """A trained linear classifier. `train` makes one."""

    def __init__(self, data: Data, run: Run) -> None:
        assert run.history.latest is not None
        self._data, self._run, self._linear = data, run, run.history.latest.model

    @property
    def weights(self) -> Floats:
        """W, of shape C × D."""
        return self._linear.weights.copy()

    @property
    def bias(self) -> Floats:
        return self._linear.bias.copy()

    @property
    def mean(self) -> Floats:
        """With `scale`, the preprocessing: x = (raw − mean) / scale."""
        return self._run.scaler.mean.copy()

    @property
    def scale(self) -> Floats:
        return self._run.scaler.scale.copy()

    @property
    def first_loss(self) -> float:
        """The data loss of the first batch, before any step."""
        return self._run.history.batch_losses[0]

    def score(self, on: str = "validation") -> Score:
        problem = self._data._problem
        rows = problem.split.held_out(on)
        return score(predict(self._run.scores(self._linear, problem, rows)), problem.labels[rows])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an experiment file that the window can open."""
        save_experiment(self._experiment(), Path(path))

    def _experiment(self) -> Experiment:
        run, card = self._run, DataCard.of(self._data._problem.dataset, self._data._location)
        return Experiment(
            card, run.split, run.representation.name, run.settings, runs={1: run}, current_run=1
        )


def load(
    data: str | os.PathLike[str],
    *,
    train: int | None = None,
    val: int | None = None,
    test: int | None = None,
    seed: int = 0,
    ordered: bool = False,
    size: int | None = None,
    features: str = "pixels",
    progress: Report = silent,
) -> Data:
    """Open a path, or a bundled or downloadable set by name, and split it."""
    location, split = Location.of(data, size), SplitSettings(train, val, test, seed, ordered)
    return Data(prepare(open_dataset(location, progress), split, features, progress), location)


def knn(
    data: Data, *, k: int = 7, metric: str = "l1", on: str = "validation", progress: Report = silent
) -> Score:
    """Classify the validation or the test images by their k nearest training images."""
    problem = data._problem
    rows = problem.split.held_out(on)
    return score(knn_predictions(problem, on, k, metric, progress), problem.labels[rows])


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    ks: Sequence[int] = COURSE_KS,
    metrics: Sequence[str] = ("l1", "l2"),
    progress: Report = silent,
) -> dict[str, Any]:
    """kNN accuracy over folds of the training split, as `linviz cv --json` prints it."""
    if not metrics:
        raise LinvizError("Give at least one metric.")
    for metric in metrics:
        check_knn(ks, metric)
    curves = [
        cross_validation_curve(
            data._problem,
            metric,
            ks,
            folds,
            stage(progress, n / len(metrics), (n + 1) / len(metrics)),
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


def train(
    data: Data,
    *,
    loss: str = "softmax",
    lr: float | None = None,
    reg: float | None = None,
    epochs: int | None = None,
    steps: int | None = None,
    batch: int = 200,
    momentum: float = 0.9,
    decay: bool = True,
    preprocessing: str = "standardize",
    init: float | None = None,
    delta: float = 1.0,
    seed: int = 0,
    progress: Report = silent,
) -> Model:
    """Train a linear classifier. None derives a value from the data. Divergence is an error."""
    problem = data._problem
    settings = Settings(
        loss, delta, reg, lr, epochs, steps, batch, momentum, decay, preprocessing, init, seed
    )
    with one_blas_thread():
        run = new_run(problem, settings)
        started = time.perf_counter()
        for last in training.train(problem, settings, run.plan, run_checkpoints(problem, run.plan)):
            run.history.record(last)
            progress(last.step / run.plan.steps, "Training")
        run.history.seconds = time.perf_counter() - started
    if last.outcome == "diverged":
        raise LinvizError(training.divergence_advice(problem, settings, run.plan, last))
    return Model(data, run)


def _losses(loss: Loss, scores: ArrayLike, labels: ArrayLike) -> Floats:
    rows, true = np.atleast_2d(np.asarray(scores, np.float64)), np.atleast_1d(labels)
    known = true.dtype.kind in "iu" and ((true >= 0) & (true < rows.shape[-1])).all()
    if rows.ndim != 2 or true.shape != rows.shape[:1] or not known:
        raise LinvizError("Give N × C scores and N class indices from 0 to C − 1.")
    return loss.values(rows, true)


def softmax_loss(scores: ArrayLike, labels: ArrayLike) -> Floats:
    """The cross-entropy loss of each row of scores."""
    return _losses(Softmax(), scores, labels)


def svm_loss(scores: ArrayLike, labels: ArrayLike, delta: float = 1.0) -> Floats:
    """The multiclass hinge loss of each row of scores."""
    require_number("The margin Δ", delta, 0, np.inf)
    return _losses(Svm(delta), scores, labels)
