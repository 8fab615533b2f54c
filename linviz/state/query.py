"""The selected image, the changes made to it, and its nearest neighbours."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn import knn
from linviz.learn.base.arrays import Bytes, Floats
from linviz.learn.data.changes import Changes
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Vote
from linviz.learn.fast.search.neighbours import Neighbours
from linviz.learn.registry.choices import MAX_K
from linviz.render.features import draw_differences
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot
from linviz.state.scoreboard import ScoreboardState

_HISTORY = 200
_FEW = 12
"""The usual values of k need only this many neighbours, which are quicker to find than MAX_K."""


@dataclass(frozen=True, eq=False)
class Subject:
    """An image of the data set, or a picture from elsewhere, which has no index and no label."""

    name: str
    original: Bytes
    index: int | None = None
    label: int | None = None


@dataclass(frozen=True, eq=False)
class Query:
    """The selected image after the user's changes, and its features."""

    problem: Problem
    subject: Subject
    changes: Changes
    image: Bytes
    vector: Bytes


@dataclass(frozen=True, eq=False)
class Answer:
    """A query's neighbours. It keeps the query, which may be older than the one now selected."""

    query: Query
    metric: str
    largest_k: int
    neighbours: Neighbours
    unchanged: Bytes
    """The vector of the image as it was before any changes."""
    to_unchanged: float

    @property
    def distances(self) -> Floats:
        return self.neighbours.distances

    def difference(self, other: Bytes) -> Bytes:
        """A map of what makes up the distance from the query to another vector."""
        parts = knn.differences(other, self.query.vector, self.metric)
        return draw_differences(self.query.problem.representation, parts)

    def vote(self, k: int) -> Vote:
        problem = self.query.problem
        return Vote.of(problem.labels[self.neighbours.indices[:k]], len(problem.classes))


def _answer(query: Query, metric: str, k: int) -> Answer:
    problem = query.problem
    found = problem.nearest(query.vector, k + 1, metric).without(query.subject.index)
    unchanged = problem.representation.encode(query.subject.original[None])
    moved = float(knn.distances(unchanged, query.vector, metric)[0])
    return Answer(query, metric, k, found.first(k), unchanged[0], moved)


class QueryState(QObject):
    changed = Signal()
    answered = Signal()
    """There are new neighbours, or k has changed."""
    knn_changed = Signal()
    edited = Signal()

    def __init__(self, parent: QObject, data: DataState, scoreboard: ScoreboardState) -> None:
        super().__init__(parent)
        self._data, self._scoreboard = data, scoreboard
        self.selected: int | None = None
        """The last image of the data set that was selected. It is kept while the data is away."""
        self.k, self.metric = 7, "l1"
        self.changes = Changes()
        self.query: Query | None = None
        self.answer: Answer | None = None
        self.searching = JobSlot(self)
        self._history: list[Subject] = []
        self._position = -1
        data.about_to_change.connect(self._drop_answer)
        data.split_changed.connect(self._clear_history)
        data.changed.connect(self._follow_data)

    @property
    def index(self) -> int | None:
        return self.query.subject.index if self.query else None

    def can_go(self, steps: int) -> bool:
        return 0 <= self._position + steps < len(self._history)

    def restore(self, k: int, metric: str, selected: int | None) -> None:
        self.k, self.metric, self.selected = k, metric, selected
        self.knn_changed.emit()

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
            self._scoreboard.note_choice()
            self.knn_changed.emit()
            self.answered.emit()
            self.edited.emit()

    @Slot()
    def _drop_answer(self) -> None:
        self.searching.cancel()
        self.answer = self.query = None

    @Slot()
    def _clear_history(self) -> None:
        self._history, self._position, self.changes = [], -1, Changes()

    @Slot()
    def _follow_data(self) -> None:
        problem, index = self._data.problem, self.selected
        if problem is None:
            self.changed.emit()
        elif self._history:
            self._ask()
        else:
            split = problem.split
            if index is None or split.part_of(index) not in ("train", "validation"):
                index = int((split.validation if len(split.validation) else split.train)[0])
            self.select(index)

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
        if subject.index is not None:
            self.selected = subject.index
            self._scoreboard.note_shown(subject.index)
        k = _FEW if self.k <= _FEW else MAX_K
        self.searching.start(
            lambda _: _answer(query, metric, k), self._receive, cancel=not dragging
        )
        self.changed.emit()

    def _receive(self, answer: Answer) -> None:
        self.answer = answer
        self._scoreboard.note_shown(answer.neighbours.indices[: self.k])
        self.answered.emit()
