"""The public Python API. See docs/command-line-and-api.md."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linviz import headless
from linviz.files.experiments.experiment import save_experiment
from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.errors import LinvizError, require_number
from linviz.learn.base.work import Report, silent
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.predictions import Knn, final_state, held_out_score
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.validation import COURSE_KS
from linviz.learn.losses import Loss, Softmax, Svm
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings


class Data:
    """A data set with its split and features. `load` makes one."""

    def __init__(self, loaded: headless.Loaded) -> None:
        self._loaded, self._problem = loaded, loaded.problem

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

    def __init__(self, loaded: headless.Loaded, run: Run) -> None:
        self._loaded, self._run, self._trained = loaded, run, final_state(run)

    @property
    def weights(self) -> Floats:
        """W, of shape C × D."""
        return self._trained.model.parameters["W"].copy()

    @property
    def bias(self) -> Floats:
        return self._trained.model.parameters["b"].copy()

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
        return held_out_score(self._trained, self._loaded.problem, on)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an experiment file that the window can open."""
        save_experiment(self._loaded.experiment(self._run), Path(path))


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
    split = SplitSettings(train, val, test, seed, ordered)
    return Data(headless.load(data, size, split, features, progress))


def knn(
    data: Data, *, k: int = 7, metric: str = "l1", on: str = "validation", progress: Report = silent
) -> Score:
    """Classify the validation or the test images by their k nearest training images."""
    return held_out_score(Knn(k, metric), data._problem, on, progress)


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    ks: Sequence[int] = COURSE_KS,
    metrics: Sequence[str] = ("l1", "l2"),
    progress: Report = silent,
) -> dict[str, Any]:
    """kNN accuracy over folds of the training split, as `linviz cv --json` prints it."""
    return headless.cross_validate(data._problem, folds, ks, metrics, progress)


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
    settings = Settings(
        loss, delta, reg, lr, epochs, steps, batch, momentum, decay, preprocessing, init, seed
    )
    return Model(data._loaded, headless.train(data._problem, settings, progress))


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
