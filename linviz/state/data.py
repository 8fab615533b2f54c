"""The open data set, with its split and features."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.experiment import DataCard
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.registry.choices import METRICS, PREPROCESSINGS
from linviz.state.jobs import Job, JobSlot


class DataState(QObject):
    about_to_change = Signal()
    """The problem is about to be replaced: stop all work on it."""
    split_changed = Signal()
    """The data set or its split has changed, not only the features. `changed` follows."""
    changed = Signal()
    closed = Signal()
    """The document has been closed, to make way for another."""
    warmed = Signal()
    """The search indexes and the class means are ready."""
    edited = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.card: DataCard | None = None
        self.problem: Problem | None = None
        """None before the first data set, and for an experiment whose data is not found."""
        self.split = SplitSettings()
        self.features = "pixels"
        self.loading = JobSlot(self)
        self.warming = JobSlot(self)
        self.in_change = False
        """While it is true, some pieces of the session still belong to the old data."""
        self._cold = False

    @contextmanager
    def change(self) -> Iterator[None]:
        outer, self.in_change = self.in_change, True
        try:
            yield
        finally:
            self.in_change = outer

    def close(self) -> None:
        self.open(None, None, self.split, self.features)
        self.closed.emit()

    def open(
        self, card: DataCard | None, problem: Problem | None, split: SplitSettings, features: str
    ) -> None:
        with self.change():
            self.about_to_change.emit()
            same_split = _same_split(self.problem, problem)
            self.card, self.problem, self.split, self.features = card, problem, split, features
            self.warming.cancel()
            self._cold = True
            if not same_split:
                self.split_changed.emit()
            self.changed.emit()

    def warm(self) -> None:
        """Call it once the first neighbours are there, which would otherwise share the cores."""
        if self._cold and (problem := self.problem) is not None:
            self._cold = False
            self.warming.start(lambda job: _warm(problem, job), lambda _: self.warmed.emit())

    def use(self, card: DataCard, problem: Problem, split: SplitSettings) -> None:
        """Change to another split or other features of the same data set."""
        self.open(card, problem, split, problem.representation.name)
        self.edited.emit()


def _same_split(old: Problem | None, new: Problem | None) -> bool:
    if old is None or new is None:
        return False
    return old.dataset is new.dataset and old.split.settings == new.split.settings


def _warm(problem: Problem, job: Job) -> None:
    """Compute in advance what would otherwise make a click wait."""
    for metric in METRICS:
        problem.index(metric, job.report)
    for preprocessing in PREPROCESSINGS:
        job.report(1, "")
        problem.spread(preprocessing)
    problem.class_means(job.report)
