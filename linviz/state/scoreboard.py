"""The scoreboard, and the seal on the test images."""

from copy import deepcopy

from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.evaluate.scoreboard import Result, Scoreboard
from linviz.learn.evaluate.scoring import Score
from linviz.state.data import DataState


class ScoreboardState(QObject):
    changed = Signal()
    edited = Signal()

    def __init__(self, parent: QObject, data: DataState) -> None:
        super().__init__(parent)
        self.board = Scoreboard()
        self.sealed = True
        """Whether the test images are hidden."""
        data.split_changed.connect(self._seal)
        self.edited.connect(self.changed)

    def restore(self, board: Scoreboard) -> None:
        self.board = deepcopy(board)
        self.changed.emit()

    def add(self, result: Result) -> None:
        self.board.add(result)
        self.edited.emit()

    def remove_run(self, number: int) -> None:
        self.board.results = [result for result in self.board.results if result.run != number]
        self.edited.emit()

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
        self.board.note_choice()
        self.edited.emit()

    @Slot()
    def _seal(self) -> None:
        self.sealed = True
        self.changed.emit()
