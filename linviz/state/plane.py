"""The 2D plane's own points and classifier."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linviz.learn import plane
from linviz.learn.arrays import Floats
from linviz.learn.linear import Linear
from linviz.learn.losses import Loss, make_loss

CLASS_NAMES = "ABCDE"
_MOST_STEPS_A_FRAME = 20


@dataclass(frozen=True)
class Options:
    shape: str = "blobs"
    classes: int = 3
    seed: int = 0
    brush: int = 0
    """The class that a click adds."""
    method: str = "linear"
    terms: str = "plain"
    loss: str = "svm"
    reg: float = 0.001
    k: int = 3
    metric: str = "l2"


class PlaneState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.options = Options()
        self.points, self.labels = plane.make_points("blobs", 3, 0)
        self.model = plane.first_model(3, "plain", 0)
        self.steps = 0
        self.marked: int | None = None
        """The point that is pointed at, in the plane or in the table."""
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._run_frame)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def loss(self) -> Loss:
        return make_loss(self.options.loss)

    @property
    def inputs(self) -> Floats:
        return plane.lift(self.points, self.options.terms)

    def assess(self) -> plane.Assessment:
        return plane.assess(self.model, self.inputs, self.labels, self.loss, self.options.reg)

    def change(self, **fields: Any) -> None:
        old, new = self.options, replace(self.options, **fields)
        self.options = replace(new, brush=min(new.brush, new.classes - 1))
        if (new.shape, new.classes, new.seed) != (old.shape, old.classes, old.seed):
            self.points, self.labels = plane.make_points(new.shape, new.classes, new.seed)
            self.marked = None
        if (new.classes, new.terms) != (old.classes, old.terms):
            self.model = plane.first_model(new.classes, new.terms, new.seed)
        if new.method != "linear":
            self._timer.stop()
        self.steps = 0
        self.changed.emit()

    def new_data(self) -> None:
        self.change(seed=self.options.seed + 1)

    def mark(self, index: int | None) -> None:
        if index != self.marked:
            self.marked = index
            self.changed.emit()

    def add_point(self, place: Floats) -> int | None:
        if len(self.points) >= plane.MAX_POINTS:
            return None
        self.points = np.vstack([self.points, plane.snap(place)])
        self.labels = np.append(self.labels, self.options.brush)
        self.marked = len(self.points) - 1
        self.changed.emit()
        return self.marked

    def move_point(self, index: int, place: Floats) -> None:
        if index < len(self.points):
            self.points = self.points.copy()
            self.points[index] = plane.snap(place)
            self.changed.emit()

    def delete_point(self, index: int) -> None:
        """The last point stays, since a mean loss and a nearest neighbour need one."""
        if len(self.points) > 1:
            self.points, self.labels = (
                np.delete(self.points, index, 0),
                np.delete(self.labels, index),
            )
            self.marked = None
            self.changed.emit()

    def set_parameters(self, label: int, values: dict[int, float]) -> None:
        """Columns of a class's row of W, where one past the last is its bias."""
        table = np.column_stack([self.model.weights, self.model.bias])
        table[label, list(values)] = list(values.values())
        self._set_by_hand(Linear(table[:, :-1], table[:, -1]))

    def zero(self) -> None:
        self._set_by_hand(Linear(np.zeros_like(self.model.weights), np.zeros_like(self.model.bias)))

    def step(self) -> None:
        self._timer.stop()
        self._descend(1)

    def set_running(self, running: bool) -> None:
        if running and self.options.method == "linear":
            self._timer.start()
        else:
            self._timer.stop()
        self.changed.emit()

    def _set_by_hand(self, model: Linear) -> None:
        self._timer.stop()
        self.model, self.steps = model, 0
        self.changed.emit()

    @Slot()
    def _run_frame(self) -> None:
        self._descend(min(1 + self.steps // 30, _MOST_STEPS_A_FRAME))

    def _descend(self, count: int) -> None:
        x, reg = self.inputs, self.options.reg
        lr = plane.safe_rate(x, reg) * (0.4 if self.options.loss == "svm" else 1.5)
        for _ in range(count):
            self.model = plane.descend(self.model, x, self.labels, self.loss, reg, lr)
        self.steps += count
        self.changed.emit()
