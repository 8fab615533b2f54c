"""The selected image, the changes made to it, and its nearest neighbours."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.data.changes import Changes
from linviz.learn.data.problem import Problem
from linviz.learn.knn import MAX_K, Neighbours, as_distance, count_votes, differences, totals
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot

_HISTORY = 200
_FEW = 12
"""A search for so many neighbours is quicker, and serves the usual values of k."""


@dataclass(frozen=True, eq=False)
class Subject:
    """An image of the data set, or a picture from elsewhere, which has no index and no label."""

    name: str
    original: Bytes
    index: int | None = None
    label: int | None = None


@dataclass(frozen=True, eq=False)
class Query:
    """A subject as the classifiers get it."""

    problem: Problem
    subject: Subject
    changes: Changes
    image: Bytes
    vector: Bytes


@dataclass(frozen=True, eq=False)
class Answer:
    """It carries its own query, so that what is drawn always belongs together."""

    query: Query
    metric: str
    reach: int
    """The largest k that `neighbours` serves."""
    neighbours: Neighbours
    unchanged: Bytes
    """The vector of the image as it was before any changes."""
    to_unchanged: float

    @property
    def distances(self) -> Floats:
        return as_distance(self.neighbours.totals, self.metric)

    def difference(self, other: Bytes) -> Bytes:
        """A map of what makes up the distance from the query to another vector."""
        parts = differences(other, self.query.vector, self.metric)
        return self.query.problem.representation.draw_differences(parts)

    def votes(self, k: int) -> Ints:
        problem = self.query.problem
        return count_votes(problem.labels[self.neighbours.indices[:k]], len(problem.classes))


def _answer(query: Query, metric: str, reach: int) -> Answer:
    problem = query.problem
    found = problem.nearest(query.vector, reach + 1, metric).without(query.subject.index)
    unchanged = problem.representation.encode(query.subject.original[None])
    moved = as_distance(totals(unchanged, query.vector, metric), metric)
    return Answer(query, metric, reach, found.first(reach), unchanged[0], float(moved[0]))


class QueryState(QObject):
    changed = Signal()
    answered = Signal()
    """There are new neighbours, or k is another."""
    knn_changed = Signal()

    def __init__(self, parent: QObject, data: DataState) -> None:
        super().__init__(parent)
        self._data = data
        self.k, self.metric = 7, "l1"
        self.changes = Changes()
        self.query: Query | None = None
        self.answer: Answer | None = None
        self.searching = JobSlot(self)
        self._history: list[Subject] = []
        self._position = -1

    @property
    def index(self) -> int | None:
        return self.query.subject.index if self.query else None

    def can_go(self, steps: int) -> bool:
        return 0 <= self._position + steps < len(self._history)

    def restart(self, index: int | None, keep: bool = False) -> None:
        """The problem is another. With `keep`, only its features are, and the history stays."""
        problem, self.answer, self.query = self._data.problem, None, None
        self.searching.cancel()
        if keep and self._history:
            self._ask()
            return
        self._history, self._position, self.changes = [], -1, Changes()
        if problem is None:
            self.changed.emit()
            return
        split = problem.split
        if index is None or split.part_of(index) not in ("train", "validation"):
            index = int((split.validation if len(split.validation) else split.train)[0])
        self.select(index)

    def select(self, index: int) -> None:
        assert self._data.problem is not None
        dataset = self._data.problem.dataset
        if index != self.index:
            label = int(dataset.labels[index])
            self._visit(
                Subject(dataset.describe(index), dataset.images[index].copy(), index, label)
            )

    def show_picture(self, name: str, image: Bytes) -> None:
        self._visit(Subject(name, image))

    def go(self, steps: int) -> None:
        if self.can_go(steps):
            self._position += steps
            self._ask()

    def change(self, **fields: int) -> None:
        self.changes = replace(self.changes, **fields)  # type: ignore[arg-type]
        self._ask(dragging=True)

    def undo_changes(self) -> None:
        self.changes = Changes()
        self._ask()

    def set_knn(self, k: int, metric: str) -> None:
        if (k, metric) != (self.k, self.metric):
            search = metric != self.metric or k > _FEW >= self.k
            self.k, self.metric = k, metric
            if search:
                self._ask()
            self._data.note_choice()
            self.knn_changed.emit()
            self.answered.emit()

    def _visit(self, subject: Subject) -> None:
        self._history = [*self._history[: self._position + 1][-_HISTORY:], subject]
        self._position = len(self._history) - 1
        self._ask()

    def _ask(self, dragging: bool = False) -> None:
        problem, metric = self._data.problem, self.metric
        if problem is None or not self._history:
            return
        subject = self._history[self._position]
        image = self.changes.apply(subject.original)
        vector = problem.representation.encode(image[None])[0]
        query = self.query = Query(problem, subject, self.changes, image, vector)
        reach = _FEW if self.k <= _FEW else MAX_K
        self.searching.start(
            lambda _: _answer(query, metric, reach), self._receive, cancel=not dragging
        )
        self.changed.emit()

    def _receive(self, answer: Answer) -> None:
        self.answer = answer
        self.answered.emit()
