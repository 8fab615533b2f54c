"""The scores that the Explain workspace follows: the model's, the lecture's, or dragged ones."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.evaluate import explain
from linviz.learn.evaluate.gradient_check import GradientCheck, check_gradient
from linviz.learn.evaluate.predictions import Trained
from linviz.learn.losses import Loss
from linviz.learn.registry.losses import make_loss
from linviz.render.features import draw_contributions, draw_templates, draw_updates
from linviz.state.query import Query, QueryState
from linviz.state.query_scores import QueryScores
from linviz.state.training import TrainingState

LECTURE_CLASSES = explain.LECTURE_CLASSES


@dataclass(frozen=True, eq=False)
class ScoredImage:
    query: Query
    trained: Trained
    forward: explain.ForwardPass


@dataclass(frozen=True, eq=False)
class Example:
    """One set of scores, worked through to the losses and their gradient."""

    classes: tuple[str, ...]
    label: int
    """The true class or, for a picture that has none, the predicted one."""
    computed: Floats
    scores: Floats
    """`computed`, as the user has moved them."""
    delta: float
    loss_name: str
    image: ScoredImage | None
    """None for the lecture's scores, which come without pixels."""

    @property
    def loss(self) -> Loss:
        return make_loss(self.loss_name, self.delta)

    @property
    def losses(self) -> explain.BothLosses:
        return explain.both_losses(self.scores, self.label, self.delta)

    @property
    def lecture_losses(self) -> tuple[Floats, float]:
        return explain.lecture_losses()

    @property
    def gradient(self) -> Floats:
        """∂L/∂s"""
        return self.loss.gradient(self.scores[None], np.array([self.label]))[0]

    def loss_along(self, loss_name: str, true_scores: Floats) -> Floats:
        loss = make_loss(loss_name, self.delta)
        return explain.loss_along(loss, self.scores, self.label, true_scores)

    @property
    def span(self) -> tuple[float, float]:
        """A range that holds every score, with room to drag one past the margin."""
        both, room = np.append(self.computed, self.scores), 2 + 1.5 * self.delta
        return float(np.floor(both.min() - room / 2)), float(np.ceil(both.max() + room))

    def pictures(self, listed: Ints) -> tuple[Bytes, Bytes, Bytes] | None:
        """For these classes: the template, weight × input, and the change that a step makes."""
        if self.image is None:
            return None
        trained, forward = self.image.trained, self.image.forward
        model, features, plan = trained.model, trained.run.representation, trained.run.plan
        update = explain.template_update(model, forward.x, self.gradient, plan.reg, plan.lr or 1.0)
        return (
            draw_templates(features, model.templates_at(forward.x)[listed]),
            draw_contributions(features, forward.products[listed]),
            draw_updates(features, update[listed % len(update)]),
        )

    def listed(self, most: int) -> Ints:
        """All classes or, of more than `most`, the true one and its strongest rivals."""
        order = np.argsort(-self.computed, kind="stable")
        return np.sort(np.append(order[order != self.label][: most - 1], self.label))


class ExplainState(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, query: QueryState, training: TrainingState, scores: QueryScores
    ) -> None:
        super().__init__(parent)
        self._query, self._training, self._scores = query, training, scores
        self.preset: int | None = None
        """Which of the lecture's three images stands in for the selected one."""
        self.shift = 0.0
        self.check: GradientCheck | None = None
        self._dragged: dict[int, float] = {}
        self._example: Example | None = None
        query.changed.connect(self._follow_query)
        training.model_changed.connect(self._follow_model)

    @property
    def moved_by_hand(self) -> bool:
        return bool(self._dragged or self.shift)

    @property
    def example(self) -> Example | None:
        self._example = self._example or self._make_example()
        return self._example

    def use_preset(self, preset: int | None) -> None:
        self.preset, self.check = preset, None
        self.undo()

    def drag(self, label: int, score: float) -> None:
        self._dragged[label] = score - self.shift
        self._invalidate()

    def set_shift(self, shift: float) -> None:
        self.shift = shift
        self._invalidate()

    def undo(self) -> None:
        self._dragged, self.shift = {}, 0.0
        self._invalidate()

    def check_gradient(self) -> None:
        if (example := self.example) and (image := example.image):
            self.check = check_gradient(
                image.trained.model,
                image.forward.x,
                example.label,
                example.loss,
                image.trained.run.plan.reg,
            )
            self.changed.emit()

    @Slot()
    def _follow_query(self) -> None:
        self.use_preset(None)

    @Slot()
    def _follow_model(self) -> None:
        if self.preset is None:
            self.use_preset(None)

    def _invalidate(self) -> None:
        self._example = None
        self.changed.emit()

    def _moved(self, scores: Floats) -> Floats:
        return (
            np.array([self._dragged.get(j, score) for j, score in enumerate(scores)]) + self.shift
        )

    def _make_example(self) -> Example | None:
        if self.preset is not None:
            scores = np.array(explain.LECTURE_SCORES[self.preset])
            return Example(
                explain.LECTURE_CLASSES, self.preset, scores, self._moved(scores), 1.0, "svm", None
            )
        query, trained, forward = self._query.query, self._training.usable, self._scores.forward
        if query is None or trained is None or forward is None:
            return None
        label = forward.predicted if query.subject.label is None else query.subject.label
        settings, image = trained.run.settings, ScoredImage(query, trained, forward)
        classes, moved = query.problem.classes, self._moved(forward.scores)
        return Example(classes, label, forward.scores, moved, settings.delta, settings.loss, image)
