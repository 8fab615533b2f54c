"""The 2D plane's own points and classifier."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.errors import require_number
from linviz.learn.evaluate.predictions import Vote
from linviz.learn.linear import Linear
from linviz.learn.plane import regions
from linviz.learn.plane.classifier import PointScores, descend, first_model, score_points
from linviz.learn.plane.points import MAX_POINTS, lift, make_points, snap
from linviz.learn.registry.choices import MAX_K
from linviz.learn.registry.losses import make_loss

TIE = regions.TIE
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

    def __post_init__(self) -> None:
        require_number("The regularization λ", self.reg, 0, 1_000)
        require_number("k", self.k, 1, MAX_K, whole=True)


class PlaneState(QObject):
    changed = Signal()
    options_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.options = Options()
        self.points, self.labels = make_points("blobs", 3, 0)
        self.model = first_model(3, "plain", 0)
        self.steps = 0
        self.marked: int | None = None
        """The point that is pointed at, in the plane or in the table."""
        self.probe: Floats | None = None
        """Where the cursor is."""
        self._scored: tuple[object, PointScores] | None = None
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._run_frame)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def table(self) -> Floats:
        """A row for each class: its weights, then its bias."""
        return np.column_stack([self.model.W, self.model.b])

    @property
    def inputs(self) -> Floats:
        return lift(self.points, self.options.terms)

    @property
    def scored(self) -> PointScores:
        """Computed once for each state of the plane, since three panes ask for it."""
        state = self.model, self.options, self.points.tobytes(), self.labels.tobytes()
        if self._scored is None or self._scored[0] != state:
            loss, reg = make_loss(self.options.loss), self.options.reg
            self._scored = state, score_points(self.model, self.inputs, self.labels, loss, reg)
        return self._scored[1]

    def knn_regions(self, xs: Floats, ys: Floats) -> Ints:
        """The class that kNN gives to each place of a grid, or TIE."""
        options = self.options
        near = regions.neighbours_across(self.points, xs, ys, options.k, options.metric)
        return regions.voted_classes(self.labels[near], options.classes)

    def model_regions(self, xs: Floats, ys: Floats) -> tuple[Ints, Floats]:
        """The model's class at each place of a grid, and by how much each class leads there."""
        leads = regions.leads(self.model, xs, ys, self.options.terms)
        return regions.leading_classes(leads), leads

    def change(self, **fields: Any) -> None:
        old, new = self.options, replace(self.options, **fields)
        self.options = replace(new, brush=min(new.brush, new.classes - 1))
        if (new.shape, new.classes, new.seed) != (old.shape, old.classes, old.seed):
            self.points, self.labels = make_points(new.shape, new.classes, new.seed)
            self.marked = None
        if (new.classes, new.terms) != (old.classes, old.terms):
            self.model = first_model(new.classes, new.terms, new.seed)
        if new.method != "linear":
            self._timer.stop()
        self.steps = 0
        self.options_changed.emit()
        self.changed.emit()

    def new_data(self) -> None:
        self.change(seed=self.options.seed + 1)

    def point_at(self, place: Floats | None, index: int | None) -> None:
        index = index if index is not None and index < len(self.points) else None
        self.probe, self.marked = place, index
        self.changed.emit()

    def point_near(self, place: Floats, within: float) -> int | None:
        (index,), (distance,) = regions.neighbours_of(self.points, place, 1, "l2")
        return int(index) if distance <= within else None

    def neighbours(self) -> tuple[Ints, Floats, Vote | None]:
        """The points nearest to the probe, their distances, and their votes."""
        options, classes = self.options, self.options.classes
        if self.probe is None:
            return np.empty(0, np.intp), np.empty(0), None
        nearest, distances = regions.neighbours_of(
            self.points, self.probe, options.k, options.metric
        )
        return nearest, distances, Vote.of(self.labels[nearest], classes)

    def add_point(self, place: Floats) -> int | None:
        if len(self.points) >= MAX_POINTS:
            return None
        self.points = np.vstack([self.points, snap(place)])
        self.labels = np.append(self.labels, self.options.brush)
        self.marked = len(self.points) - 1
        self.changed.emit()
        return self.marked

    def move_point(self, index: int, place: Floats) -> None:
        if index < len(self.points):
            self.points = self.points.copy()
            self.points[index] = snap(place)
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
        """Set some columns of a class's row of `table`."""
        table = self.table
        table[label, list(values)] = list(values.values())
        self._set_by_hand(Linear(table[:, :-1], table[:, -1]))

    def reset(self) -> None:
        options = self.options
        self._set_by_hand(first_model(options.classes, options.terms, options.seed))

    def zero(self) -> None:
        self._set_by_hand(Linear(np.zeros_like(self.model.W), np.zeros_like(self.model.b)))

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
        loss, reg = self.options.loss, self.options.reg
        self.model = descend(self.model, self.inputs, self.labels, loss, reg, count)
        self.steps += count
        self.changed.emit()
