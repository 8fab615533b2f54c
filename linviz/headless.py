"""Work without a window: the steps that the Python API and the command line share."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from linviz.files.encodings import encode_cached
from linviz.files.experiments.archive import load_experiment
from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.library import Location, open_dataset
from linviz.files.new_pictures import NewPictures, read_new_pictures
from linviz.files.pretrained.weights import download_weights, has_weights
from linviz.files.weights import open_weights
from linviz.learn.base.errors import LinvizError, require_choice
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.problem import Problem, make_problem
from linviz.learn.data.reading import LabelSource, Reading
from linviz.learn.data.split import SplitSettings, make_split
from linviz.learn.evaluate.predictions import Knn, Predictions, Trained, final_state
from linviz.learn.evaluate.scoreboard import Result, Scoreboard
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.unlabelled import NewPredictions, by_model
from linviz.learn.evaluate.validation import best_choice, check_knn, cross_validation_curve
from linviz.learn.features.pretrained import Pretrained, QuickPretrained
from linviz.learn.registry.representations import REPRESENTATIONS, kind_of
from linviz.learn.runs.imported import WeightsReading, imported_run, try_readings
from linviz.learn.runs.inputs import CHANNEL_ORDERS, INPUTS, has_colour_order
from linviz.learn.runs.run import Run, finished_run
from linviz.learn.runs.settings import Settings
from linviz.wording.runs import divergence_advice
from linviz.wording.weights import run_note

_NEED_A_COLUMN = ("several columns", "rows without classes")
"""The kinds of doubt that naming the table does not settle."""


class Loaded:
    """A problem, where its data set is, and the account of the looks at its test set."""

    def __init__(self, problem: Problem, location: Location) -> None:
        self.problem, self.location = problem, location
        self.scoreboard = Scoreboard()
        self._last_knn: Knn | None = None
        # These results hold only a test score. The rest is measured if they are saved.
        self._tested_knn: dict[Knn, Result] = {}
        self._tested_runs: WeakKeyDictionary[Run, Result] = WeakKeyDictionary()

    @cached_property
    def card(self) -> DataCard:
        return DataCard.of(self.problem.dataset, self.location)

    def score(self, classifier: Knn | Trained, part: str, report: Report = silent) -> Score:
        return self.predictions(classifier, part, report).score

    def predictions(
        self, classifier: Knn | Trained, part: str, report: Report = silent
    ) -> Predictions:
        """As in the window, a test score is a look, and another k or metric is a choice."""
        self.problem.split.held_out(part)
        found = classifier.predictions(self.problem, part, report)
        split, features = self.problem.split.settings, self.problem.representation.name
        result = Result(split, features, None, 0.0, 0.0, 0)
        if isinstance(classifier, Knn):
            if self._last_knn not in (None, classifier):
                self.scoreboard.note_choice()
            self._last_knn = classifier
        if part == "test":
            if isinstance(classifier, Knn):
                result = self._tested_knn.setdefault(classifier, result)
            else:
                result = self._tested_runs.setdefault(classifier.run, result)
            self.scoreboard.note_test(result, found.score)
        return found

    def experiment(self, run: Run) -> Experiment:
        """One run, with every look so far and the test scores of that run and of kNN."""
        results = [
            replace(knn.result(self.problem, silent), test=tested.test)
            for knn, tested in self._tested_knn.items()
        ]
        if run in self._tested_runs:
            result = final_state(run).result(self.problem, 1, silent)
            results.append(replace(result, test=self._tested_runs[run].test))
        return Experiment(
            self.card,
            split=run.split,
            features=run.representation.name,
            settings=run.settings,
            runs={1: run},
            current_run=1,
            scoreboard=replace(self.scoreboard, results=results),
        )


def _label_source(labels: str, column: str) -> LabelSource:
    if labels.lower() in ("", "folders", "names"):
        return LabelSource(labels.lower(), column)
    table = os.path.expanduser(labels)  # If it is not found from here, it is looked for in the set.
    return LabelSource(os.path.abspath(table) if os.path.isfile(table) else labels, column)


def load(
    data: str | os.PathLike[str],
    size: int | None,
    split: SplitSettings,
    features: str,
    report: Report,
    labels: str | None = None,
    label_column: str | None = None,
) -> Loaded:
    """Stops where the window would ask about the reading, unless the labels have been named."""
    source = _label_source(labels or "", label_column or "")
    location = replace(Location.of(data, size), reading=Reading(source))
    dataset = open_dataset(location, report)
    doubts = dataset.reading.doubts
    open_doubts = [d for d in doubts if d.needs_answer and (not labels or d.kind in _NEED_A_COLUMN)]
    if open_doubts and not label_column:
        causes = " ".join(f"{doubt.text} {doubt.remedy}".strip() for doubt in open_doubts)
        raise LinvizError(f"It is not clear how to read {dataset.name}. {causes}")
    accepted = tuple(doubt.kind for doubt in doubts)
    location = replace(location, reading=Reading(source, accepted=accepted))
    if (
        features in REPRESENTATIONS
        and REPRESENTATIONS[features].needs_weights
        and not has_weights()
    ):
        make_split(dataset, split)  # A bad split is refused before the download.
        download_weights(report)
    return Loaded(make_problem(dataset, split, features, report, encode_cached), location)


def features_named(features: str, detail: int | None) -> str:
    """The registry's name for some features and, if they are pretrained, their detail."""
    if detail is None:
        return features
    if features != Pretrained.name:
        raise LinvizError("A detail can be chosen only for pretrained features.")
    names = {kind.detail: kind.name for kind in (QuickPretrained, Pretrained)}
    if detail not in names:
        raise LinvizError(f"The detail must be 112 or 224, not {detail}.")
    return names[detail]


def mean_loss(found: Predictions) -> float:
    assert found.losses is not None
    return float(found.losses.mean(dtype=float))


def train(data: Loaded, settings: Settings, report: Report) -> Run:
    """A run that diverges is an error."""
    data.scoreboard.note_choice()
    run = finished_run(data.problem, settings, report)
    if run.outcome == "diverged":
        raise LinvizError(divergence_advice(data.problem, run))
    return run


def import_weights(
    data: Loaded, path: Path, preprocessing: str | None, channels: str | None, report: Report
) -> tuple[Run, WeightsReading, list[WeightsReading]]:
    """The run under the most plausible reading that has what is named, that reading, and all."""
    if preprocessing is not None:
        require_choice("The preprocessing", preprocessing, INPUTS)
    if channels is not None:
        require_choice("The order of the channels", channels, CHANNEL_ORDERS)
    problem = data.problem
    weights = open_weights(path, problem)
    readings = try_readings(problem, weights, report)
    either_order = channels is None or not has_colour_order(problem)
    reading = next(
        reading
        for reading in readings
        if preprocessing in (None, reading.preprocessing)
        and (either_order or CHANNEL_ORDERS[reading.channels_first] == channels)
    )
    data.scoreboard.note_choice()
    note = run_note(path.name, reading, weights.unused, chosen=preprocessing is not None)
    return imported_run(path.name, problem, reading, note), reading, readings


def cross_validate(
    data: Loaded, folds: int, ks: Sequence[int], metrics: Sequence[str], report: Report
) -> dict[str, Any]:
    """kNN accuracy over folds of the training split, as `linviz cv --json` prints it."""
    if not metrics:
        raise LinvizError("Give at least one metric.")
    for metric in metrics:
        check_knn(ks, metric)
    share = 1 / len(metrics)
    curves = [
        cross_validation_curve(
            data.problem, metric, ks, folds, stage(report, n * share, (n + 1) * share)
        )
        for n, metric in enumerate(metrics)
    ]
    data.scoreboard.note_choice()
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


def current_run(path: Path) -> tuple[DataCard, Run]:
    """The run that an experiment has on show. Its data set is not opened."""
    experiment = load_experiment(path)
    if experiment.current_run is None:
        remedy = "Choose one in the window" if experiment.runs else "Train a model"
        raise LinvizError(f"{path.name} has no current run. {remedy}, and save it again.")
    run = experiment.runs[experiment.current_run]
    if run.outcome == "diverged":
        raise LinvizError(
            f"The current run of {path.name}, “{run.name}”, diverged, so its scores mean nothing. "
            "Choose or train another, and save it again."
        )
    return experiment.data, run


def read_pictures(path: Path, card: DataCard, run: Run, report: Report) -> NewPictures:
    return read_new_pictures(path, card, run.representation.shape, stage(report, 0, 0.3))


def predict(pictures: NewPictures, run: Run, report: Report) -> NewPredictions:
    if kind_of(run.representation).needs_weights and not has_weights():
        download_weights(report)
    return by_model(final_state(run), pictures.vectors(run.representation, stage(report, 0.3, 1)))


def prediction_fields(pictures: NewPictures, found: NewPredictions) -> dict[str, Any]:
    """As `linviz predict --json` prints them."""
    predictions = [
        {
            "file": name,
            "predicted": found.name(row),
            "confidence": float(found.confidence[row]),
            "scores": found.scores[row].tolist(),
        }
        for row, name in enumerate(pictures.dataset.file_names)
    ]
    skipped = [asdict(skipped) for skipped in pictures.dataset.skipped]
    return {"classes": list(found.classes), "predictions": predictions, "skipped": skipped}
