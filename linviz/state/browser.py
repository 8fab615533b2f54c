"""Which images the browser lists, and in what order."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.base.arrays import Ints
from linviz.state.data import DataState
from linviz.state.predictions import Predictions

VIEWS = {
    "all": "All images",
    "mistakes": "Mistakes only",
    "loss": "Highest loss first",
    "worst": "Worst mistakes first",
    "knn": "kNN's mistakes",
}


@dataclass(frozen=True, eq=False)
class Pick:
    """Validation images singled out elsewhere, such as a cell of the confusion matrix."""

    title: str
    rows: Ints


class BrowserState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, data: DataState, predictions: Predictions) -> None:
        super().__init__(parent)
        self._data, self.predictions = data, predictions
        self.part, self.view = "validation", "all"
        self.label: int | None = None
        self.pick: Pick | None = None
        self.rows: Ints = np.empty(0, np.intp)
        predictions.changed.connect(self._list)

    def restart(self, keep: bool) -> None:
        """The problem is another. With `keep`, only its features are."""
        problem = self._data.problem
        if not keep:
            self.part = "validation" if problem and len(problem.split.validation) else "train"
            self.label, self.view = None, "all"
        self._apply()

    def show_part(self, part: str) -> None:
        self.part = part
        self._apply()

    def show_class(self, label: int | None) -> None:
        self.label = label
        self._apply()

    def show_view(self, view: str) -> None:
        self.view = view
        self._apply()

    def show_pick(self, pick: Pick | None) -> None:
        self.part, self.label, self.view = "validation", None, "all"
        self._apply(pick)

    def open_test(self) -> None:
        self._data.unseal()
        self.show_part("test")

    @property
    def sealed(self) -> bool:
        return self.part == "test" and self._data.sealed

    def prediction(self, index: int) -> tuple[int, float | None] | None:
        """The class predicted for a listed image, and its loss."""
        verdicts = self.predictions.verdicts
        if verdicts is None:
            return None
        at = int(np.searchsorted(verdicts.rows, index))
        if at == len(verdicts.rows) or verdicts.rows[at] != index:
            return None
        loss = None if verdicts.losses is None else float(verdicts.losses[at])
        return int(verdicts.predicted[at]), loss

    def _apply(self, pick: Pick | None = None) -> None:
        self.pick = pick
        self.predictions.want("" if pick else "knn" if self.view == "knn" else "linear", self.part)
        self._list()

    @Slot()
    def _list(self) -> None:
        problem, verdicts = self._data.problem, self.predictions.verdicts
        if problem is None or self.sealed or (self.view != "all" and verdicts is None):
            rows = self.rows[:0]
        elif self.view == "all" or verdicts is None:
            rows = self.pick.rows if self.pick else problem.split.part(self.part)
        else:
            order = np.arange(len(verdicts.rows))
            if self.view in ("loss", "worst") and verdicts.losses is not None:
                order = np.argsort(-verdicts.losses, kind="stable")
            if self.view != "loss":
                order = order[(verdicts.predicted != verdicts.labels)[order]]
            rows = verdicts.rows[order]
        if problem is not None and self.label is not None:
            rows = rows[problem.labels[rows] == self.label]
        self.rows = rows
        self.changed.emit()
