"""The edits of the list of runs that Undo takes back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from linviz.learn.base.errors import LinvizError
from linviz.learn.evaluate.scoreboard import Result
from linviz.learn.runs.run import Run
from linviz.state.training import TrainingState


@dataclass(frozen=True)
class Reversible:
    """An edit that has been made, and how to take it back and make it again."""

    title: str
    outcome: str
    """What has happened, in a sentence."""
    undo: Callable[[], object]
    redo: Callable[[], object]


class RunEdits(QObject):
    made = Signal(object)
    """Carries a `Reversible`."""
    failed = Signal(object)

    def __init__(
        self, parent: QObject, training: TrainingState, scene_showing: Callable[[int], str | None]
    ) -> None:
        """`scene_showing` gives the title of a scene that needs a run."""
        super().__init__(parent)
        self._training, self._scene_showing = training, scene_showing

    def reset(self) -> None:
        """Back to untrained weights. A run under way is dropped, unless a scene shows it."""
        for number in list(filter(self._training.is_live, self._training.runs)):
            self._training.stop()
            if self._scene_showing(number) is None:
                self.delete(number, "Reset")
        self._training.show_untrained()

    def rename(self, number: int, name: str) -> None:
        if (run := self._training.runs.get(number)) is None:
            return
        old, new = run.name, name.strip() or run.name
        undo, redo = (partial(self._training.set_name, number, each) for each in (old, new))
        redo()  # Even with no change, so that the list drops what was typed.
        if new != old:
            self.made.emit(Reversible("Rename Run", "The run is renamed", undo, redo))

    def delete(self, number: int, title: str = "Delete Run") -> None:
        if (scene := self._scene_showing(number)) is not None:
            words = f"The scene “{scene}” shows this run. Update or delete that scene first."
            self.failed.emit(LinvizError(words))
            return
        if self._training.is_live(number):
            self._training.stop()
        if number in self._training.runs:
            remove, put_back = self._removal(number)
            remove()
            self.made.emit(Reversible(title, "The run is deleted", put_back, remove))

    def exchange(self, number: int, run: Run, title: str) -> None:
        """Put a finished run in another's place, as one edit."""
        if self._scene_showing(number) is not None:
            self._training.add(run)
            return
        remove_old, put_back_old = self._removal(number)
        remove_old()
        remove_new, put_back_new = self._removal(self._training.add(run))

        def undo() -> None:
            remove_new()
            put_back_old()

        def redo() -> None:
            remove_old()
            put_back_new()

        self.made.emit(Reversible(title, "The run is replaced", undo, redo))

    def _removal(self, number: int) -> tuple[Callable[[], None], Callable[[], None]]:
        """What removes a run with its lines on the scoreboard, and what puts them back."""
        run, results = self._training.runs[number], list[Result]()

        def remove() -> None:
            results[:] = self._training.remove(number)

        return remove, lambda: self._training.put_back(number, run, results)
