"""The map and the two lists of an audit. Each is worked out when it comes into view."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.maps import cached_map
from linviz.learn.base.arrays import Ints
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Trained
from linviz.learn.linear import predict
from linviz.learn.survey.doubts import DoubtfulLabel, find_doubtful_labels
from linviz.learn.survey.duplicates import LIKELY, Pair, find_duplicates
from linviz.learn.survey.maps import MOST_MAPPED, SAMPLE, Map, sample_of
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.predictions import LivePredictions
from linviz.state.query import QueryState
from linviz.state.scoreboard import ScoreboardState
from linviz.state.training import TrainingState

T = TypeVar("T")


class OnDemand(QObject, Generic[T]):
    """A result that is worked out once for each question, and not again after Cancel."""

    changed = Signal()

    def __init__(self, parent: QObject, text: str) -> None:
        super().__init__(parent)
        self.result: T | None = None
        self.job = JobSlot(self)
        self._text = text
        self._question: object = None

    def want(self, question: object, work: Callable[[Job], T]) -> None:
        if question != self._question:
            self._question, self.result = question, None
            self.job.start(work, self._receive, self._text, self._receive)
            self.changed.emit()

    @Slot()
    def forget(self) -> None:
        self.job.cancel()
        self._question = self.result = None
        self.changed.emit()

    def _receive(self, result: T) -> None:
        self.result = result
        self.changed.emit()


class Survey(QObject):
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
        self.whole = self.on_test = False
        self.map: OnDemand[Map] = OnDemand(self, "Making the map")
        self.predicted: OnDemand[Ints] = OnDemand(self, "Classifying")
        """By the model in view, for the images on the map."""
        self.duplicates: OnDemand[list[Pair]] = OnDemand(self, "Looking for copies")
        self.doubts: OnDemand[list[DoubtfulLabel]] = OnDemand(self, "Checking the labels")
        self.held_out = LivePredictions(self, data, scoreboard, query, training)
        """Shows how much the copies flatter the score."""
        parts: list[OnDemand[Any]] = [self.map, self.predicted, self.duplicates, self.doubts]
        for part in parts:
            data.about_to_change.connect(part.forget)
        data.about_to_change.connect(self._narrow)

    @property
    def model(self) -> Trained | None:
        """The model in view, once it has been trained and stands still."""
        training, usable = self._training, self._training.usable
        return usable if usable and usable.run is training.run and not training.running else None

    def want_map(self) -> None:
        if problem := self._used_problem():
            most, metric = MOST_MAPPED if self.whole else SAMPLE, self._query.metric

            def work(job: Job) -> Map:
                return cached_map(
                    problem, sample_of(problem, most), metric, job.report, job.deliver
                )

            self.map.want((most, metric), work)

    def map_whole(self, whole: bool) -> None:
        self.whole = whole
        self.map.forget()

    def want_predicted(self) -> Ints | None:
        """For each mapped image: the model's class or, without a model, its neighbours' vote."""
        problem, shown, model = self._data.problem, self.map.result, self.model
        if problem is None or shown is None:
            return None
        if model is None:
            return shown.votes(problem)
        self.predicted.want(
            (model, len(shown.rows)),
            lambda _: predict(model.run.scores(model.model, problem, shown.rows)),
        )
        return self.predicted.result

    def want_duplicates(self) -> None:
        if problem := self._used_problem():
            on_test = self.on_test

            def work(job: Job) -> list[Pair]:
                pairs = find_duplicates(problem, on_test, job.report)
                return [pair for pair in pairs if pair.distance < LIKELY]

            self.duplicates.want(on_test, work)

    def want_flattery(self, wanted: bool) -> None:
        """Only on validation images: a test score is never a side effect."""
        classifier = "model" if self.model else "knn"
        if (classifier * wanted) != self.held_out.classifier:
            self.held_out.want(classifier * wanted, "validation")

    def compare_with_test(self, on_test: bool) -> None:
        self.on_test = on_test
        if on_test:
            self._scoreboard.unseal() if self._scoreboard.sealed else self._scoreboard.note_look()
        self.duplicates.forget()

    def want_doubts(self) -> None:
        if problem := self._used_problem():
            self.doubts.want(True, lambda job: find_doubtful_labels(problem, job.report))

    def _used_problem(self) -> Problem | None:
        self._scoreboard.note_used()
        return self._data.problem

    @Slot()
    def _narrow(self) -> None:
        self.whole = self.on_test = False
        self.want_flattery(False)
