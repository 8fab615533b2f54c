"""The student's file that is under review. Nothing runs until the user has chosen one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal, Slot

from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.learn.runs.run import Run, finished_run
from linviz.review.child import Child
from linviz.review.evidence import Evidence, gather, has_evidence
from linviz.review.review import Review, read_script, review_file
from linviz.review.training import StudentObjective
from linviz.review.verdicts import FunctionReview
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.training import TrainingState

_SETTLE_MS = 150
"""An editor saves a file in several steps."""


class MyCode(QObject):
    changed = Signal()
    training_started = Signal()

    def __init__(self, parent: QObject, data: DataState, training: TrainingState) -> None:
        super().__init__(parent)
        self._data, self._training = data, training
        self.path: Path | None = None
        self.python: str | None = None
        self.review: Review | None = None
        self.error = ""
        """Why there is no review of the chosen file."""
        self.evidence: dict[FunctionReview, Evidence | str] = {}
        """A text says why there is none."""
        self._selected = ""
        self.reviewing, self.gathering, self._comparing = (JobSlot(self) for _ in range(3))
        self._watcher = QFileSystemWatcher(self)
        self._saved = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._saved.timeout.connect(self._review_if_changed)
        self._watcher.fileChanged.connect(self._note_save)
        self._watcher.directoryChanged.connect(self._note_save)
        self._source: bytes | None = None
        data.about_to_change.connect(self._comparing.cancel)
        data.changed.connect(self._gather)

    @property
    def selected(self) -> FunctionReview | None:
        """The user's choice, or else the first function with something to say."""
        functions = self.review.functions if self.review else []
        chosen = [f for f in functions if f.name == self._selected]
        faulty = [f for f in functions if f.verdict not in ("right", "unfinished")]
        return next(iter(chosen or faulty or functions), None)

    @property
    def can_train(self) -> bool:
        function = self.selected
        ready = function and function.topic == "loss" and has_evidence(function)
        return bool(ready and self._training.untrained and not self.reviewing.busy)

    def choose(self, path: Path) -> None:
        self.path, self.review, self._selected = path.absolute(), None, ""
        self.run_again()

    def choose_python(self, python: str | None) -> None:
        self.python = python
        self.run_again()

    def select(self, name: str) -> None:
        self._selected = name
        self.changed.emit()

    def run_again(self) -> None:
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if self.path is not None:
            # Many editors replace the file, which ends the watch on it but shows in its folder.
            self._watcher.addPaths([str(p) for p in (self.path, self.path.parent) if p.exists()])
            self._start_review(self.path)
        self.changed.emit()

    def train(self) -> None:
        """Start a run with the selected function, and linviz's own twin if there is none yet."""
        function, problem, training = self.selected, self._data.problem, self._training
        if not (self.can_train and function and self.review and problem):
            return
        objective = StudentObjective(self.review.script, function)
        settings = objective.suited(training.settings)
        if not training.train_with(objective, settings, f"My {function.name}"):
            return
        twins = (run for run in training.runs.values() if run.settings == settings and run.outcome)
        if not any(run.fits(problem) and not (run.code or run.predates_data) for run in twins):
            self._comparing.start(
                lambda job: finished_run(problem, settings, job.report), self._add_twin
            )
        self.training_started.emit()

    def close(self) -> None:
        self.path = None
        self._saved.stop()

    def _add_twin(self, run: Run) -> None:
        try:
            self._training.add(run, show=False)
        except LinvizError as error:
            self._comparing.failed.emit(error)

    def _start_review(self, path: Path) -> None:
        self.gathering.cancel()
        self.error, self._source = "", None
        try:
            script = read_script(path, self.python)
        except LinvizError as error:
            self.reviewing.cancel()
            self._receive(str(error))
            return

        def work(job: Job) -> Review | str:
            try:
                return review_file(script, job.report)
            except LinvizError as error:
                return str(error)

        self._source = script.source
        self.reviewing.start(work, self._receive, "Reviewing")

    def _receive(self, result: Review | str) -> None:
        self.review, self.error = (None, result) if isinstance(result, str) else (result, "")
        self._gather()

    @Slot()
    def _gather(self) -> None:
        self.gathering.cancel()
        self.evidence = {}
        if self.review and self._data.problem:
            self.gathering.start(
                partial(_gather_all, self.review, self.selected, self._data.problem),
                text="Running it on the images",
                receive=self._receive_evidence,
            )
        self.changed.emit()

    def _receive_evidence(self, part: tuple[FunctionReview, Evidence | str]) -> None:
        self.evidence[part[0]] = part[1]
        self.changed.emit()

    @Slot()
    def _note_save(self) -> None:
        self._saved.start()

    @Slot()
    def _review_if_changed(self) -> None:
        if self.path is None:
            return
        try:
            same = read_script(self.path).source == self._source
        except LinvizError:
            same = self._source is None
        if not same:
            self.run_again()
        elif self.path.exists() and not self._watcher.files():
            self._watcher.addPath(str(self.path))


def _gather_all(review: Review, first: FunctionReview | None, problem: Problem, job: Job) -> None:
    functions = sorted(filter(has_evidence, review.functions), key=lambda f: f is not first)
    with Child(review.script, job.report) as child:
        for function in functions:
            try:
                job.deliver((function, gather(child, function, problem)))
            except LinvizError as error:
                job.deliver((function, str(error)))
