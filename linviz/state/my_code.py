"""The student's file that is under review. Nothing runs until the user has chosen one.

`linviz.review` is imported where it is first used, which keeps the app's start quick.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal, Slot

from linviz.files.places import data_folder
from linviz.files.preferences import Preferences
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.learn.runs.run import Run, finished_run
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.training import TrainingState

if TYPE_CHECKING:
    from linviz.review.child import Script
    from linviz.review.evidence import Evidence
    from linviz.review.review import Review
    from linviz.review.verdicts import FunctionReview

_SETTLE_MS = 150
"""An editor saves a file in several steps."""


class MyCode(QObject):
    changed = Signal()
    training_started = Signal()

    def __init__(self, parent: QObject, data: DataState, training: TrainingState) -> None:
        super().__init__(parent)
        self._data, self._training = data, training
        self.path: Path | None = None
        self._preferences = Preferences(data_folder() / "my-code.json")
        self.python = self._preferences.get("python", "") or None
        """The interpreter is remembered between starts. The file never is."""
        self.in_view = False
        self.review: Review | None = None
        self.error = ""
        """Why there is no review of the chosen file."""
        self.evidence: dict[FunctionReview, Evidence | str] = {}
        """A text says why there is none."""
        self._selected, self._gathered = "", False
        self.reviewing, self.gathering, self._comparing = (JobSlot(self) for _ in range(3))
        self._watcher = QFileSystemWatcher(self)
        self._saved = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._saved.timeout.connect(self._review_if_changed)
        self._watcher.fileChanged.connect(self._note_save)
        self._watcher.directoryChanged.connect(self._note_save)
        self._script: Script | None = None
        data.about_to_change.connect(self._comparing.cancel)
        data.changed.connect(self._renew_evidence)

    @property
    def selected(self) -> FunctionReview | None:
        """The user's choice, or else the first function with something to say."""
        functions = self.review.functions if self.review else []
        chosen = [f for f in functions if f.name == self._selected]
        faulty = [f for f in functions if f.verdict not in ("right", "unfinished")]
        return next(iter(chosen or faulty or functions), None)

    @property
    def outdated(self) -> bool:
        """Whether the review is of an earlier version of the file, or by another Python."""
        script = self.review and self.review.script
        return script is not None and script is not self._script

    @property
    def can_train(self) -> bool:
        function = self.selected
        ready = function and function.convention and function.verdict not in ("error", "unfinished")
        return bool(ready and self._training.untrained and not self.outdated)

    def set_in_view(self, in_view: bool) -> None:
        """Data that is opened in another workspace does not make the code run."""
        self.in_view = in_view
        self._gather()

    def choose(self, path: Path) -> None:
        self.path, self.review, self._selected = path.absolute(), None, ""
        self.run_again()

    def choose_python(self, python: str | None) -> None:
        self.python = python
        self._preferences.set(python=python)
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
        from linviz.review.training import StudentObjective

        function, problem, training = self.selected, self._data.problem, self._training
        if not (self.can_train and function and self.review and problem):
            return
        objective = StudentObjective(self.review.script, function)
        settings = objective.suited(training.settings)
        if not training.train_with(objective, settings, f"My {function.name}"):
            return
        if not any(
            run.settings == settings and _is_own(run, problem) for run in training.runs.values()
        ):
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
        from linviz.review.review import read_script, review_file

        self.gathering.cancel()
        self.error, self._script = "", None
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

        self._script = script
        self.reviewing.start(work, self._receive, "Reviewing")

    def _receive(self, result: Review | str) -> None:
        self.review, self.error = (None, result) if isinstance(result, str) else (result, "")
        self._renew_evidence()

    @Slot()
    def _renew_evidence(self) -> None:
        self.gathering.cancel()
        self.evidence, self._gathered = {}, False
        self._gather()

    def _gather(self) -> None:
        wanted = self.in_view and not (self._gathered or self.outdated)
        if wanted and self.review and self._data.problem:
            self._gathered = True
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
        from linviz.review.review import read_script

        if self.path is None:
            return
        try:
            source = read_script(self.path).source
        except LinvizError:
            source = None
        if source != (self._script.source if self._script else None):
            self.run_again()
        elif self.path.exists() and not self._watcher.files():
            self._watcher.addPath(str(self.path))


def _is_own(run: Run, problem: Problem) -> bool:
    """Whether linviz itself has trained it, to the end, on this problem."""
    ended = run.outcome in ("finished", "diverged")
    return ended and run.fits(problem) and not (run.code or run.predates_data)


def _gather_all(review: Review, first: FunctionReview | None, problem: Problem, job: Job) -> None:
    from linviz.review.child import Child
    from linviz.review.evidence import gather, has_evidence

    functions = sorted(filter(has_evidence, review.functions), key=lambda f: f is not first)
    with Child(review.script, job.report) as child:
        for function in functions:
            try:
                job.deliver((function, gather(child, function, problem)))
            except LinvizError as error:
                job.deliver((function, str(error)))
