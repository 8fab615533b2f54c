"""One classifier's predictions for one split, kept up to date while a pane shows them."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Knn, Predictions, Trained
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot
from linviz.state.query import QueryState
from linviz.state.scoreboard import ScoreboardState
from linviz.state.training import TrainingState


@dataclass(frozen=True)
class _Request:
    problem: Problem
    classifier: Knn | Trained
    part: str

    def rewinds(self, old: "_Request") -> bool:
        """Whether it differs from `old` only in the step of the same run."""
        now, before = self.classifier, old.classifier
        same_run = (
            isinstance(now, Trained) and isinstance(before, Trained) and now.run is before.run
        )
        return same_run and (self.problem, self.part) == (old.problem, old.part)


class LivePredictions(QObject):
    changed = Signal()

    def __init__(
        self,
        parent: QObject,
        data: DataState,
        scoreboard: ScoreboardState,
        query: QueryState,
        training: TrainingState,
    ) -> None:
        super().__init__(parent)
        self._data, self._scoreboard = data, scoreboard
        self._query, self._training = query, training
        self.classifier = ""
        """`knn`, `model`, or empty while no predictions are wanted."""
        self.part = "validation"
        self.current: Predictions | None = None
        self.job = JobSlot(self)
        self._asked: _Request | None = None
        data.split_changed.connect(self._update)
        data.changed.connect(self._update)
        for signal in (query.knn_changed, training.model_changed, training.runs_changed):
            signal.connect(self._update)

    def want(self, classifier: str, part: str) -> None:
        self.classifier, self.part = classifier, part
        if self.current is None and not self.job.busy:  # It was cancelled: try again.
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
        sealed = self.part == "test" and self._scoreboard.sealed
        if problem is None or not self.classifier or sealed:
            return None
        if self.classifier == "knn":
            return _Request(problem, Knn(self._query.k, self._query.metric), self.part)
        usable = training.usable
        settled = usable and usable.run is training.run and not training.running
        return _Request(problem, usable, self.part) if usable and settled else None

    @Slot()
    def _update(self) -> None:
        old, new = self._asked, self._request()
        if new == old:
            return
        self._asked = new
        # While a run is being rewound, its last predictions stay up until the next are ready.
        rewinding = bool(old and new and new.rewinds(old))
        if not rewinding:
            self.job.cancel()
            self._receive(None)
        if new:
            self._scoreboard.note_used()
            self.job.start(
                lambda job: new.classifier.predictions(new.problem, new.part, job.report),
                self._receive,
                "Classifying",
                cancel=not rewinding,
            )

    def _receive(self, predictions: Predictions | None) -> None:
        self.current = predictions
        self.changed.emit()
