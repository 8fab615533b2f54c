"""The open data set, with its split and features."""

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.experiment import DataCard
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoreboard import Scoreboard
from linviz.learn.knn import METRICS
from linviz.learn.preprocess import PREPROCESSINGS
from linviz.state.jobs import Job, JobSlot


class DataState(QObject):
    changed = Signal()
    """The data set, the split or the features are others."""
    warmed = Signal()
    looked = Signal()
    """The account of looks at the test set has changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.card: DataCard | None = None
        self.problem: Problem | None = None
        """None before the first data set, and for an experiment whose data is not found."""
        self.split = SplitSettings()
        self.features = "pixels"
        self.scoreboard = Scoreboard()
        self.sealed = True
        self.loading = JobSlot(self)
        self.warming = JobSlot(self)

    def use(self, problem: Problem | None, split: SplitSettings, features: str) -> None:
        old = self.problem
        same = old and problem and old.dataset is problem.dataset
        if not (same and old and problem and old.split.settings == problem.split.settings):
            self.sealed = True
        self.problem, self.split, self.features = problem, split, features
        self.warming.cancel()
        if problem is not None:
            self.warming.start(lambda job: _warm(problem, job), lambda _: self.warmed.emit())

    def unseal(self) -> None:
        if self.sealed:
            self.sealed = False
            self.note_look()

    def note_look(self) -> None:
        self.scoreboard.looks += 1
        self.looked.emit()

    def note_choice(self) -> None:
        self.scoreboard.note_choice()
        self.looked.emit()


def _warm(problem: Problem, job: Job) -> None:
    """Work out ahead what would otherwise make a click wait."""
    for metric in METRICS:
        problem.index(metric, job.report)
    for preprocessing in PREPROCESSINGS:
        job.report(1, "")
        problem.spread(preprocessing)
    problem.class_means(job.report)
