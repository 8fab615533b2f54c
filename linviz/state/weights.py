"""Imported weights: reading their file, and choosing among the ways to apply them."""

from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from linviz.files.weights import open_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.learn.runs.imported import (
    ForeignWeights,
    WeightsReading,
    imported_run,
    is_reading_of,
    try_readings,
    weights_of,
)
from linviz.learn.runs.run import Run
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.run_edits import RunEdits
from linviz.state.scoreboard import ScoreboardState
from linviz.state.training import TrainingState
from linviz.wording.weights import run_note, was_channels_first


@dataclass(frozen=True, eq=False)
class Candidates:
    """The readings of an imported run's weights, the most plausible first."""

    run: Run
    weights: ForeignWeights
    readings: list[WeightsReading]
    current: int
    """The reading that the run has now."""


class WeightsState(QObject):
    offered = Signal(object)
    """Carries the Candidates among which the user may choose."""
    failed = Signal(object)

    def __init__(
        self,
        parent: QObject,
        data: DataState,
        scoreboard: ScoreboardState,
        training: TrainingState,
        edits: RunEdits,
    ) -> None:
        super().__init__(parent)
        self._edits = edits
        self._data, self._scoreboard, self._training = data, scoreboard, training
        self.job = JobSlot(self)
        self._as_in_file: WeakKeyDictionary[Run, ForeignWeights] = WeakKeyDictionary()
        """Keeps a file's own statistics on offer after another reading has been chosen."""
        data.about_to_change.connect(self.job.cancel)

    @property
    def can_reread(self) -> bool:
        shown = self._training.usable
        return shown is not None and shown.run.outcome == "imported"

    def open(self, path: Path, problem: Problem) -> None:
        """Add a run with the most plausible reading, and offer the others if that was a guess."""

        def work(job: Job) -> Candidates:
            weights = open_weights(path, problem)
            readings = try_readings(problem, weights, job.report)
            note = run_note(path.name, readings[0], weights.unused)
            run = imported_run(path.name, problem, readings[0], note)
            return Candidates(run, weights, readings, 0)

        def done(found: Candidates) -> None:
            self._training.stop()
            if self._add(found.weights, found.run) and not found.weights.own:
                self.offered.emit(found)

        self.job.start(work, done, f"Reading {path.name}")

    def reread(self) -> None:
        """Offer the readings of the run in view."""
        run, problem = self._training.run, self._data.problem
        if not (self.can_reread and run and problem):
            return
        known, first = self._as_in_file.get(run), was_channels_first(run)

        def work(job: Job) -> Candidates:
            weights = known or weights_of(run, problem, first)
            readings = try_readings(problem, weights, job.report)
            current = (at for at, r in enumerate(readings) if is_reading_of(r, run, first))
            return Candidates(run, weights, readings, next(current, -1))

        self.job.start(work, self.offered.emit, f"Trying {run.name}")

    def choose(self, found: Candidates, position: int) -> None:
        """Replace the run with one that has this reading."""
        problem, old, reading = self._data.problem, found.run, found.readings[position]
        if position == found.current or problem is None or not old.fits(problem):
            return

        def done(run: Run) -> None:
            for number in [n for n, each in self._training.runs.items() if each is old]:
                self._scoreboard.note_choice()
                self._as_in_file[run] = found.weights
                self._edits.exchange(number, run, "Change Reading")

        note = run_note(old.name, reading, found.weights.unused, chosen=True)
        self.job.start(lambda _: imported_run(old.name, problem, reading, note), done)

    def _add(self, weights: ForeignWeights, run: Run) -> bool:
        try:
            self._training.add(run)
        except LinvizError as error:
            self.failed.emit(error)
            return False
        self._as_in_file[run] = weights
        return True
