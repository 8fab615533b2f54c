"""Keeps the scoreboard filled, and scores the test set when asked to."""

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.library import prepare
from linviz.learn.evaluate.classifiers import Knn, final_state
from linviz.learn.evaluate.scoreboard import Result
from linviz.learn.evaluate.scoring import Score
from linviz.learn.features import Representation
from linviz.learn.knn import METRICS
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.training import TrainingState


class Results(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, data: DataState, training: TrainingState) -> None:
        super().__init__(parent)
        self._data, self._training = data, training
        self.job = JobSlot(self)
        """For what the user asks for: a kNN line, or a test score."""
        self._entering = JobSlot(self)
        training.runs_changed.connect(self._enter_runs)

    @property
    def rows(self) -> list[Result]:
        """Only results on the split in use: those on another are not comparable."""
        problem = self._data.problem
        results = self._data.scoreboard.results
        return [r for r in results if problem is None or r.split == problem.split.settings]

    def title(self, result: Result) -> str:
        if result.run in self._training.runs:
            return self._training.runs[result.run].name
        return f"kNN, {METRICS.get(result.metric)}, k = {result.k}"

    def restart(self) -> None:
        self.job.cancel()
        self._entering.cancel()

    def enter_knn(self, k: int, metric: str) -> None:
        if problem := self._data.problem:
            self.job.start(
                lambda job: Knn(k, metric).result(problem, job.report),
                self._enter,
                "Scoring kNN",
                cancel=False,
            )

    def score_test(self, result: Result) -> None:
        current = self._data.problem
        if current is None:
            return
        classifier = (
            Knn(result.k, result.metric)
            if result.run is None
            else final_state(self._training.runs[result.run])
        )
        features: str | Representation = (
            result.features if isinstance(classifier, Knn) else classifier.run.representation
        )

        def work(job: Job) -> Score:
            problem = current
            if result.features != current.representation.name:
                problem = prepare(current.dataset, result.split, features, job.report)
            problem.split.held_out("test")
            return classifier.verdicts(problem, "test", job.report).score

        def done(score: Score) -> None:
            self._data.scoreboard.note_test(result, score)
            self.changed.emit()

        self.job.start(work, done, "Scoring the test set")

    @Slot()
    def _enter_runs(self) -> None:
        problem = self._data.problem
        if problem is None or self._entering.busy:
            return
        entered = {result.run for result in self._data.scoreboard.results}
        for number, run in self._training.runs.items():
            if (
                number not in entered
                and run.outcome in ("finished", "imported")
                and run.fits(problem)
            ):
                state = final_state(run)
                self._entering.start(
                    lambda job, s=state, n=number: s.result(problem, n, job.report),  # type: ignore[misc]
                    self._enter,
                )
                return

    def _enter(self, result: Result) -> None:
        if result.run is None or result.run in self._training.runs:
            self._data.scoreboard.add(result)
            self.changed.emit()
        self._enter_runs()
