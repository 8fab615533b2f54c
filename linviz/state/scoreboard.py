"""The scoreboard, and the seal on the test images."""

from copy import deepcopy

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.base.arrays import Array, Ints
from linviz.learn.data.split import Split
from linviz.learn.evaluate.scoreboard import Exposure, Result, Scoreboard, exposure
from linviz.learn.evaluate.scoring import Score
from linviz.state.data import DataState


class ScoreboardState(QObject):
    changed = Signal()
    shown = Signal()
    """More images are marked in `seen`."""
    edited = Signal()

    def __init__(self, parent: QObject, data: DataState) -> None:
        super().__init__(parent)
        self._data = data
        self.board = Scoreboard()
        self.sealed = True
        """Whether the test images are hidden."""
        self.seen: Array | None = None
        """Marks each image that has been shown or trained on while it was not a test image."""
        self._developing = np.zeros(0, bool)
        data.split_changed.connect(self._follow_split)
        self.edited.connect(self.changed)

    @property
    def test_images_seen(self) -> tuple[int, int]:
        """How many test images are known from another split, and how many there are."""
        problem = self._data.problem
        if problem is None or self.seen is None:
            return 0, 0
        return int(self.seen[problem.split.test].sum()), len(problem.split.test)

    def exposure(self, split: Split) -> Exposure:
        assert self._data.problem is not None and self.seen is not None
        return exposure(self._data.problem.split, split, self.seen)

    def restore(self, board: Scoreboard, seen: Array | None) -> None:
        self.board, self.seen = deepcopy(board), None if seen is None else seen.copy()
        self.changed.emit()

    def add(self, result: Result) -> None:
        self.board.add(result)
        self.edited.emit()

    def remove_run(self, number: int) -> list[Result]:
        """Gives the lines that it removes."""
        removed = [result for result in self.board.results if result.run == number]
        self.board.results = [result for result in self.board.results if result.run != number]
        self.edited.emit()
        return removed

    def unseal(self) -> None:
        if self.sealed:
            self.sealed = False
            self.note_look()

    def note_look(self) -> None:
        self.board.looks += 1
        self.edited.emit()

    def note_test(self, result: Result, score: Score) -> None:
        self.board.note_test(result, score)
        self.edited.emit()

    def note_choice(self) -> None:
        self.note_used()
        self.board.note_choice()
        self.edited.emit()

    def note_used(self) -> None:
        """Something is being trained on this split, or scored on its validation images."""
        if problem := self._data.problem:
            self.note_shown(problem.split.development)

    def note_shown(self, images: Ints | int) -> None:
        if self.seen is not None and len(self._developing):
            new = self._developing[images] & ~self.seen[images]
            if new.any():
                self.seen[images] |= new
                self.shown.emit()

    @Slot()
    def _follow_split(self) -> None:
        problem, self.sealed = self._data.problem, True
        self._developing = np.zeros(len(problem.dataset) if problem else 0, bool)
        if problem is not None:
            self._developing[problem.split.development] = True
            if self.seen is None:
                self.seen = np.zeros(len(problem.dataset), bool)
        self.changed.emit()
