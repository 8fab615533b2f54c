"""All that one window shares: the data, the selection, the runs and the results."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.experiments.experiment import Experiment
from linviz.files.picture import read_picture
from linviz.files.safety import reading
from linviz.learn.base.arrays import Bytes
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.state.browser import BrowserState
from linviz.state.data import DataState
from linviz.state.evidence import EvidenceState
from linviz.state.explain import ExplainState
from linviz.state.jobs import Job, JobSlot
from linviz.state.lessons.scenes import Scenes
from linviz.state.my_code import MyCode
from linviz.state.new_pictures import NewPicturesState
from linviz.state.photos import PhotosState
from linviz.state.plane import PlaneState
from linviz.state.predictions import LivePredictions
from linviz.state.query import QueryState
from linviz.state.query_scores import QueryScores
from linviz.state.requests import Requests
from linviz.state.results import Results
from linviz.state.run_edits import RunEdits
from linviz.state.scoreboard import ScoreboardState
from linviz.state.searches import Searches
from linviz.state.survey import Survey
from linviz.state.training import TrainingState
from linviz.state.units import UnitsState
from linviz.state.weights import WeightsState


class Session(QObject):
    failed = Signal(object)
    """Carries a LinvizError from any job."""
    told = Signal(str)
    edited = Signal()
    """Something that an experiment stores has changed."""

    def __init__(self, parent: QObject | None = None) -> None:
        """Each piece may use those made before it, and hears of a change after them."""
        super().__init__(parent)
        self.data = data = DataState(self)
        self.scoreboard = board = ScoreboardState(self, data)
        self.photos = PhotosState(self, data)
        self.query = query = QueryState(self, data, board)
        self.training = training = TrainingState(self, data, board)
        self.run_edits = RunEdits(self, training, lambda number: self.scenes.showing(number))
        self.query_scores = QueryScores(self, query, training)
        self.explain = ExplainState(self, query, training, self.query_scores)
        self.confusion = LivePredictions(self, data, board, query, training)
        listed = LivePredictions(self, data, board, query, training)
        self.browser = BrowserState(self, data, board, listed)
        self.units = UnitsState(self, data, training, self.browser)
        self.evidence = EvidenceState(self, data, query, training)
        self.new_pictures = NewPicturesState(self, data, query, training, self.browser)
        self.searches = Searches(self, data, board, training)
        self.results = Results(self, data, board, training)
        self.requests = Requests(self, data, board, self.experiment)
        self.requests.fulfilled.connect(training.show_fitting_run)
        self.my_code = MyCode(self, data, training)
        self.survey = Survey(self, data, board, query, training)
        self.plane = PlaneState(self)
        self.importing, self.exporting = JobSlot(self), JobSlot(self)
        data.about_to_change.connect(self.importing.cancel)
        self.weights = WeightsState(self, data, board, training, self.run_edits)
        self.weights.failed.connect(self.failed)
        self.scenes = Scenes(self)
        for piece in (data, board, query, training, self.scenes):
            piece.edited.connect(self._note_edit)
        training.failed.connect(self.failed)
        self.run_edits.failed.connect(self.failed)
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
            number: replace(run, history=run.history if run.outcome else run.history.copy())
            for number, run in training.runs.items()
            if run.history.latest
        }
        seen, problem = self.scoreboard.seen, data.problem
        return Experiment(
            data=data.card,
            split=data.split,
            features=data.features,
            settings=training.settings,
            k=self.query.k,
            metric=self.query.metric,
            selected=self.query.selected,
            runs=runs,
            current_run=training.current if training.current in runs else None,
            scoreboard=deepcopy(self.scoreboard.board),
            seen=None if seen is None else seen.copy(),
            scenes=self.scenes.all,
            included=problem.dataset if problem and data.card.location.is_lesson else None,
        )

    def restore(self, experiment: Experiment, problem: Problem | None) -> None:
        """Replace the work with an experiment. Without a problem, its runs still show."""
        with self.data.change():
            self.data.close()
            self.scoreboard.restore(experiment.scoreboard, experiment.seen)
            self.query.restore(experiment.k, experiment.metric, experiment.selected)
            self.training.restore(experiment.settings, experiment.runs, experiment.current_run)
            self.scenes.restore(experiment.scenes)
            self.data.open(experiment.data, problem, experiment.split, experiment.features)

    def open_run(self, number: int) -> None:
        """Show a run, and switch to its split and features if they differ."""
        run, problem = self.training.runs[number], self.data.problem
        self.training.choose(number)
        if problem is not None and run.suits(problem.dataset):
            split = self.data.split if run.split == problem.split.settings else run.split
            try:
                self.requests.ask(split, run.representation.name)
            except LinvizError as error:
                self.failed.emit(error)

    def import_weights(self, path: Path) -> None:
        self.requests.when_ready("weights", partial(self._import_weights, path))

    def import_picture(self, source: Path | bytes) -> None:
        self.requests.when_ready("picture", partial(self._import_picture, source))

    def _import_weights(self, path: Path) -> None:
        if problem := self._require_problem("weights"):
            self.weights.open(path, problem)

    def _import_picture(self, source: Path | bytes) -> None:
        name = source.name if isinstance(source, Path) else "pasted picture"
        if problem := self._require_problem("picture"):
            dataset = problem.dataset

            def read(_: Job) -> tuple[Bytes, bytes]:
                image = read_picture(source, dataset.shape, dataset.reading.scale)
                with reading(name):
                    return image, source.read_bytes() if isinstance(source, Path) else source

            self.importing.start(
                read,
                lambda found: self.query.show_picture(name, *found),
                f"Reading {name}",
            )

    def close(self) -> None:
        """Stop every thread and wait for it. An export that is under way is finished first."""
        self.requests.waiting.clear()
        self.my_code.close()
        self.training.stop()
        self.plane.set_running(False)
        self.exporting.finish()
        slots = self.findChildren(JobSlot)
        for slot in slots:
            slot.close()
        for slot in slots:
            slot.wait()

    @Slot()
    def _note_edit(self) -> None:
        if not self.scenes.applying:  # Looking at a scene is no change to the document.
            self.edited.emit()

    def _require_problem(self, what: str) -> Problem | None:
        if self.data.problem is None:
            self.failed.emit(LinvizError(f"Open a data set first, then the {what}."))
        return self.data.problem
