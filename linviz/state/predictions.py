"""One classifier's verdicts on one split, kept up to date while somebody is looking."""

from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.classifiers import Knn, Trained, Verdicts
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot
from linviz.state.query import QueryState
from linviz.state.training import TrainingState

_Request = tuple[Problem, Knn | Trained, str]


class Predictions(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, data: DataState, query: QueryState, training: TrainingState
    ) -> None:
        super().__init__(parent)
        self._data, self._query, self._training = data, query, training
        self.source = ""
        """`knn`, `linear`, or nothing while the verdicts are not wanted."""
        self.part = "validation"
        self.verdicts: Verdicts | None = None
        self.job = JobSlot(self)
        self._asked: _Request | None = None
        for signal in (
            data.changed,
            query.knn_changed,
            training.model_changed,
            training.runs_changed,
        ):
            signal.connect(self._update)

    def want(self, source: str, part: str) -> None:
        self.source, self.part = source, part
        if self.verdicts is None and not self.job.busy:  # It was cancelled: try again.
            self._asked = None
        self._update()

    def why_none(self) -> str:
        if self.job.busy:
            return "Classifying the images…"
        if self._asked:
            return "Cancelled. Choose it again to go on."
        if self._training.running:
            return "This shows when training pauses or ends."
        return "Press Train first: this needs a model's predictions."

    def _request(self) -> _Request | None:
        problem, training = self._data.problem, self._training
        if problem is None or not self.source or (self.part == "test" and self._data.sealed):
            return None
        if self.source == "knn":
            return problem, Knn(self._query.k, self._query.metric), self.part
        usable = training.usable
        settled = usable and usable.run is training.run and not training.running
        return (problem, usable, self.part) if usable and settled else None

    @Slot()
    def _update(self) -> None:
        old, new = self._asked, self._request()
        if new == old:
            return
        self._asked = new
        # While one run is being rewound, its last verdicts stay up until the next are ready.
        rewinding = bool(old and new and old[::2] == new[::2] and _same_run(old[1], new[1]))
        if not rewinding:
            self.job.cancel()
            self._receive(None)
        if new:
            problem, classifier, part = new
            self.job.start(
                lambda job: classifier.verdicts(problem, part, job.report),
                self._receive,
                "Classifying",
                cancel=not rewinding,
            )

    def _receive(self, verdicts: Verdicts | None) -> None:
        self.verdicts = verdicts
        self.changed.emit()


def _same_run(one: Knn | Trained, other: Knn | Trained) -> bool:
    return isinstance(one, Trained) and isinstance(other, Trained) and one.run is other.run
