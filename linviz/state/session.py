"""All that one window shares: the data, the selection, the runs and the results."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.experiment import Experiment
from linviz.files.library import prepare
from linviz.files.picture import read_picture
from linviz.files.weights import read_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings, make_split
from linviz.learn.features import Representation
from linviz.learn.runs.run import Run
from linviz.state.browser import BrowserState
from linviz.state.data import DataState
from linviz.state.explain import ExplainState
from linviz.state.jobs import JobSlot
from linviz.state.plane import PlaneState
from linviz.state.predictions import Predictions
from linviz.state.query import QueryState
from linviz.state.results import Results
from linviz.state.searches import Searches
from linviz.state.training import TrainingState


def prepare_for(dataset: Dataset, experiment: Experiment, report: Report) -> Problem:
    """The experiment's problem. Features that its runs were trained on are not fitted anew."""
    split = make_split(dataset, experiment.split).settings
    features: str | Representation = experiment.features
    for run in experiment.runs.values():
        if (run.split, run.representation.name) == (split, experiment.features):
            features = run.representation
    problem = prepare(dataset, split, features, report)
    problem.scaler(experiment.settings.preprocessing, report)
    problem.spread(experiment.settings.preprocessing)
    return problem


class Session(QObject):
    failed = Signal(object)
    """Carries a LinvizError from any job."""
    told = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.data = data = DataState(self)
        self.query = query = QueryState(self, data)
        self.training = training = TrainingState(self, data)
        self.browser = BrowserState(self, data, Predictions(self, data, query, training))
        self.confusion = Predictions(self, data, query, training)
        self.searches = Searches(self, data, training)
        self.results = Results(self, data, training)
        self.explain = ExplainState(self, query, training)
        self.plane = PlaneState(self)
        self.importing, self.exporting = JobSlot(self), JobSlot(self)
        training.failed.connect(self.failed)
        for slot in self.findChildren(JobSlot):
            slot.failed.connect(self.failed)

    @property
    def idle(self) -> bool:
        return not self.training.running and all(s.idle for s in self.findChildren(JobSlot))

    def experiment(self) -> Experiment | None:
        """The work as it is now, in a copy that another thread may save."""
        data, training = self.data, self.training
        if data.card is None:
            return None
        runs = {
            number: replace(run, history=run.history.copy())
            for number, run in training.runs.items()
            if run.history.latest
        }
        return Experiment(
            data=data.card,
            split=data.split,
            features=data.features,
            settings=training.settings,
            k=self.query.k,
            metric=self.query.metric,
            selected=self.query.index,
            runs=runs,
            current_run=training.current if training.current in runs else None,
            scoreboard=deepcopy(data.scoreboard),
        )

    def adopt(self, experiment: Experiment, problem: Problem | None) -> None:
        """Take up other work. Without a problem, its templates and curves still show."""
        self._let_go()
        self.data.card, self.data.scoreboard = experiment.data, deepcopy(experiment.scoreboard)
        self.data.use(problem, experiment.split, experiment.features)
        self.data.sealed = True
        self.query.k, self.query.metric = experiment.k, experiment.metric
        self.training.restore(experiment)
        self._settle(experiment.selected, keep=False)

    def change_split(self, split: SplitSettings) -> None:
        self._rework(split, self.data.features)

    def change_features(self, features: str) -> None:
        self._rework(self.data.split, features)

    def open_run(self, number: int) -> None:
        """Show a run, and go back to its split and features if they are others."""
        run, problem = self.training.runs[number], self.data.problem
        self.training.choose(number)
        if problem is not None and not run.fits(problem):
            self._rework(run.split, run.representation.name)

    def import_weights(self, path: Path) -> None:
        def add(run: Run) -> None:
            try:
                self.training.stop()
                self.training.add(run)
                self.told.emit(run.note)
            except LinvizError as error:
                self.failed.emit(error)

        if problem := self._problem_for("weights"):
            self.importing.start(lambda _: read_weights(path, problem), add, f"Reading {path.name}")

    def import_picture(self, source: Path | bytes) -> None:
        name = source.name if isinstance(source, Path) else "pasted picture"
        if problem := self._problem_for("picture"):
            self.importing.start(
                lambda _: read_picture(source, problem.dataset.shape),
                lambda image: self.query.show_picture(name, image),
                f"Reading {name}",
            )

    def close(self) -> None:
        """Stop every thread and wait for it. An export that is under way is finished first."""
        self.training.stop()
        self.plane.set_running(False)
        self.exporting.finish()
        slots = self.findChildren(JobSlot)
        for slot in slots:
            slot.close()
        for slot in slots:
            slot.wait()

    def _problem_for(self, what: str) -> Problem | None:
        if self.data.problem is None:
            self.failed.emit(LinvizError(f"Open a data set first, then the {what}."))
        return self.data.problem

    def _rework(self, split: SplitSettings, features: str) -> None:
        old, experiment = self.data.problem, self.experiment()
        if old is None or experiment is None:
            return
        wanted = replace(experiment, split=split, features=features)

        def done(problem: Problem) -> None:
            self._let_go()
            self.data.use(problem, split, features)
            self.training.follow_problem(self.training.current)
            self._settle(self.query.index, keep=problem.split.settings == old.split.settings)

        self.data.loading.start(
            lambda job: prepare_for(old.dataset, wanted, job.report), done, "Preparing"
        )

    def _let_go(self) -> None:
        """End all that belongs to the problem that is about to be replaced."""
        self.training.stop()
        self.searches.restart()
        self.results.restart()
        self.importing.cancel()
        self.browser.label = None

    def _settle(self, selected: int | None, keep: bool) -> None:
        self.query.restart(selected, keep)
        self.browser.restart(keep)
        self.data.changed.emit()
