"""The public Python API. See docs/command-line-and-api.md."""

import os
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from linviz import api_arguments as plain
from linviz import headless, headless_survey
from linviz.files.experiments.archive import save_experiment
from linviz.files.experiments.experiment import DataCard
from linviz.files.safety import check_target
from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.errors import LinvizError as LinvizError
from linviz.learn.base.errors import require_number
from linviz.learn.base.work import Report, silent
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.predictions import Knn, final_state
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.validation import COURSE_KS
from linviz.learn.losses import Softmax, Svm
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings
from linviz.review.review import as_fields, read_script, review_file
from linviz.wording.weights import warning


class Data:
    """A data set with its split and features. `load` makes one."""

    def __init__(self, loaded: headless.Loaded) -> None:
        self._loaded, self._problem = loaded, loaded.problem

    @property
    def classes(self) -> tuple[str, ...]:
        return self._problem.classes

    def images(self, split: str) -> Bytes:
        """The N × H × W × C bytes of "train", "validation" or "test"."""
        return self._problem.dataset.images[self._rows(split)]

    def labels(self, split: str) -> Ints:
        """Each image's index into `classes`."""
        return self._problem.labels[self._rows(split)]

    def _rows(self, split: str) -> Ints:
        return self._problem.split.part(plain.word("split", split))


class Model:
    """A trained linear classifier or network. `train`, `load_model` or `load_weights` makes one."""

    def __init__(self, data: headless.Loaded | DataCard, run: Run) -> None:
        self._data, self._run, self._trained = data, run, final_state(run)

    @property
    def _loaded(self) -> headless.Loaded:
        if isinstance(self._data, DataCard):
            raise LinvizError("A model from load_model has no data set to be scored or saved with.")
        return self._data

    @property
    def parameters(self) -> dict[str, Floats]:
        """W and b or, for a network, W1, b1, W2 and b2. Each matrix has a row for each output."""
        return {name: values.copy() for name, values in self._trained.model.parameters.items()}

    @property
    def weights(self) -> Floats:
        """W, of shape C × D."""
        return self._linear("W")

    @property
    def bias(self) -> Floats:
        return self._linear("b")

    def _linear(self, name: str) -> Floats:
        if name not in (parameters := self.parameters):
            raise LinvizError(f"A network has no single {name}. Its arrays are in `parameters`.")
        return parameters[name]

    @property
    def mean(self) -> Floats:
        """With `scale`, the preprocessing: x = (raw − mean) / scale."""
        return self._run.scaler.mean.copy()

    @property
    def scale(self) -> Floats:
        return self._run.scaler.scale.copy()

    @property
    def first_loss(self) -> float:
        """The data loss of the first batch, before any step. For loaded weights, that of a sample
        of the training images.
        """
        return self._run.history.batch_losses[0]

    @property
    def reading(self) -> str:
        """How loaded weights were read, and what is wrong with them. Empty for a trained model."""
        return self._run.note

    def loss(self, on: str = "validation") -> float:
        """The mean data loss, which is softmax for loaded weights. On "test" it is a look."""
        return headless.mean_loss(self._loaded.predictions(self._trained, plain.word("on", on)))

    def score(self, on: str = "validation") -> Score:
        """Scoring on "test" counts as a look at the test set, in what `save` writes."""
        return self._loaded.score(self._trained, plain.word("on", on))

    def predict(
        self, pictures: str | os.PathLike[str], *, progress: Report = silent
    ) -> dict[str, Any]:
        """Classify a folder, an archive or one picture, as `linviz predict --json` prints it."""
        path = Path(os.path.expanduser(plain.path_text("pictures", pictures)))
        data, report = self._data, plain.report(progress)
        card = data if isinstance(data, DataCard) else data.card
        read = headless.read_pictures(path, card, self._run, report)
        return headless.prediction_fields(read, headless.predict(read, self._run, report))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an experiment file that the window can open."""
        target = Path(os.path.expanduser(plain.path_text("path", path)))
        check_target(target, self._loaded.problem.dataset)
        save_experiment(self._loaded.experiment(self._run), target)


def _loaded(data: object) -> headless.Loaded:
    if not isinstance(data, Data):
        raise plain.wrong("data", "what linviz.load returns", data)
    return data._loaded


def _numbers(**given: object) -> dict[str, Any]:
    return {name: plain.number(name, value) for name, value in given.items()}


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
    detail: int | None = None,
    labels: str | os.PathLike[str] | None = None,
    label_column: str | None = None,
    progress: Report = silent,
) -> Data:
    """Open a path, or a bundled or downloadable set by name, and split it."""
    split = SplitSettings(
        **_numbers(train=train, val=val, test=test, seed=seed),
        ordered=plain.flag("ordered", ordered),
    )
    where, side = plain.path_text("data", data), plain.number("size", size)
    features = headless.features_named(
        plain.word("features", features), plain.number("detail", detail)
    )
    table = None if labels is None else plain.path_text("labels", labels)
    if not isinstance(label_column, str | None):
        raise plain.wrong("label_column", "a string", label_column)
    report = plain.report(progress)
    loaded = headless.load(where, side, split, features, report, table, label_column)
    for doubt in loaded.problem.dataset.reading.doubts:
        if not (labels or label_column):
            warnings.warn(doubt.text, stacklevel=2)
    return Data(loaded)


def knn(
    data: Data, *, k: int = 7, metric: str = "l1", on: str = "validation", progress: Report = silent
) -> Score:
    """Classify the validation or the test images by their k nearest training images."""
    classifier = Knn(plain.number("k", k), plain.word("metric", metric))
    return _loaded(data).score(classifier, plain.word("on", on), plain.report(progress))


def cross_validate(
    data: Data,
    *,
    folds: int = 5,
    ks: int | Iterable[int] = COURSE_KS,
    metrics: str | Iterable[str] = ("l1", "l2"),
    progress: Report = silent,
) -> dict[str, Any]:
    """kNN accuracy over folds of the training split, as `linviz cv --json` prints it."""
    return headless.cross_validate(
        _loaded(data),
        plain.number("folds", folds),
        [plain.number("Each of ks", k) for k in plain.several("ks", ks)],
        [plain.word("Each of metrics", metric) for metric in plain.several("metrics", metrics)],
        plain.report(progress),
    )


def train(
    data: Data,
    *,
    model: str = "linear",
    hidden: int = 100,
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
    """Train a model. None derives a value from the data. Divergence is an error."""
    settings = Settings(
        model=plain.word("model", model),
        loss=plain.word("loss", loss),
        preprocessing=plain.word("preprocessing", preprocessing),
        decay=plain.flag("decay", decay),
        **_numbers(lr=lr, reg=reg, epochs=epochs, steps=steps, batch=batch),
        **_numbers(momentum=momentum, init=init, delta=delta, seed=seed, hidden=hidden),
    )
    loaded = _loaded(data)
    return Model(loaded, headless.train(loaded, settings, plain.report(progress)))


def load_model(path: str | os.PathLike[str]) -> Model:
    """The current run of an experiment file. Its data set is not needed, and is not opened."""
    return Model(*headless.current_run(Path(os.path.expanduser(plain.path_text("path", path)))))


def load_weights(
    data: Data,
    path: str | os.PathLike[str],
    *,
    preprocessing: str | None = None,
    channels: str | None = None,
    progress: Report = silent,
) -> Model:
    """Read weights that were trained elsewhere. None takes what is most plausible."""
    loaded = _loaded(data)
    run, reading, _ = headless.import_weights(
        loaded,
        Path(os.path.expanduser(plain.path_text("path", path))),
        None if preprocessing is None else plain.word("preprocessing", preprocessing),
        None if channels is None else plain.word("channels", channels),
        plain.report(progress),
    )
    if words := warning(reading):
        warnings.warn(words, stacklevel=2)
    return Model(loaded, run)


def map_images(data: Data, *, metric: str = "l2", progress: Report = silent) -> Floats:
    """N × 2: a point for each training image, near the points of its neighbours."""
    name, report = plain.word("metric", metric), plain.report(progress)
    return headless_survey.training_map(_loaded(data), name, report).points


def audit(
    data: Data, *, top: int = 50, on: str = "validation", progress: Report = silent
) -> dict[str, Any]:
    """Duplicates and doubtful labels, as `linviz audit --json` prints them."""
    count, part = plain.number("top", top), plain.word("on", on)
    return headless_survey.audit(_loaded(data), count, part, plain.report(progress))


def review_code(
    path: str | os.PathLike[str], *, python: str | os.PathLike[str] | None = None
) -> dict[str, Any]:
    """Run a file of the assignment, and judge it, as `linviz review --json` prints it."""
    file = Path(os.path.expanduser(plain.path_text("path", path)))
    interpreter = None if python is None else plain.path_text("python", python)
    return as_fields(review_file(read_script(file, interpreter)))


def softmax_loss(scores: ArrayLike, labels: ArrayLike) -> Floats:
    """The cross-entropy loss of each row of scores."""
    return Softmax().values(*plain.scores_and_labels(scores, labels))


def svm_loss(scores: ArrayLike, labels: ArrayLike, delta: float = 1.0) -> Floats:
    """The multiclass hinge loss of each row of scores."""
    delta = plain.number("delta", delta)
    require_number("The margin Δ", delta, 0, sys.float_info.max)
    return Svm(delta).values(*plain.scores_and_labels(scores, labels))
