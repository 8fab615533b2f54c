"""The scores that the Explain workspace follows: the model's, the lecture's, or dragged ones."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.evaluate import explain
from linviz.learn.evaluate.classifiers import Trained
from linviz.learn.linear import predict
from linviz.learn.losses import Loss, make_loss
from linviz.state.query import Query, QueryState
from linviz.state.training import TrainingState


@dataclass(frozen=True, eq=False)
class Source:
    """Where real scores come from."""

    query: Query
    trained: Trained
    chain: explain.Chain


@dataclass(frozen=True, eq=False)
class Case:
    classes: tuple[str, ...]
    label: int
    """The true class or, for a picture that has none, the predicted one."""
    computed: Floats
    scores: Floats
    """`computed`, as the user has moved them."""
    delta: float
    loss_name: str
    source: Source | None

    @property
    def loss(self) -> Loss:
        return make_loss(self.loss_name, self.delta)

    @property
    def judgement(self) -> explain.Judgement:
        return explain.judge(self.scores, self.label, self.delta)

    @property
    def slopes(self) -> Floats:
        return explain.slopes(self.loss, self.scores, self.label)

    @property
    def span(self) -> tuple[float, float]:
        """A range that holds every score, with room to drag one past the margin."""
        both, room = np.append(self.computed, self.scores), 2 + 1.5 * self.delta
        return float(np.floor(both.min() - room / 2)), float(np.ceil(both.max() + room))

    def pictures(self, listed: Ints) -> tuple[Bytes, Bytes, Bytes] | None:
        """For these classes: the template, weight × input, and the change that a step makes."""
        if self.source is None:
            return None
        trained, chain = self.source.trained, self.source.chain
        kind, plan = trained.run.representation, trained.run.plan
        change = explain.step_change(trained.model, chain.x, self.slopes, plan.reg, plan.lr or 1.0)
        return (
            kind.draw_weights(trained.model.weights[listed]),
            kind.draw_amounts(chain.products[listed]),
            kind.draw_changes(change[listed]),
        )

    def listed(self, most: int) -> Ints:
        """All classes or, of more than `most`, the true one and its strongest rivals."""
        order = np.argsort(-self.computed, kind="stable")
        return np.sort(np.append(order[order != self.label][: most - 1], self.label))


class ExplainState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, query: QueryState, training: TrainingState) -> None:
        super().__init__(parent)
        self._query, self._training = query, training
        self.preset: int | None = None
        """Which of the lecture's three images stands in for the selected one."""
        self.shift = 0.0
        self.check: explain.GradientCheck | None = None
        self._dragged: dict[int, float] = {}
        self._case: Case | None = None
        query.changed.connect(self._follow_query)
        training.model_changed.connect(self._follow_model)

    @property
    def edited(self) -> bool:
        return bool(self._dragged or self.shift)

    @property
    def case(self) -> Case | None:
        self._case = self._case or self._make_case()
        return self._case

    def use_preset(self, preset: int | None) -> None:
        self.preset, self.check = preset, None
        self.undo()

    def drag(self, label: int, score: float) -> None:
        self._dragged[label] = score - self.shift
        self._announce()

    def set_shift(self, shift: float) -> None:
        self.shift = shift
        self._announce()

    def undo(self) -> None:
        self._dragged, self.shift = {}, 0.0
        self._announce()

    def check_gradient(self) -> None:
        if (case := self.case) and (source := case.source):
            model, reg = source.trained.model, source.trained.run.plan.reg
            self.check = explain.check_gradient(model, source.chain.x, case.label, case.loss, reg)
            self.changed.emit()

    @Slot()
    def _follow_query(self) -> None:
        self.use_preset(None)

    @Slot()
    def _follow_model(self) -> None:
        if self.preset is None:
            self.use_preset(None)

    def _announce(self) -> None:
        self._case = None
        self.changed.emit()

    def _moved(self, scores: Floats) -> Floats:
        return (
            np.array([self._dragged.get(j, score) for j, score in enumerate(scores)]) + self.shift
        )

    def _make_case(self) -> Case | None:
        if self.preset is not None:
            scores = np.array(explain.LECTURE_SCORES[self.preset])
            return Case(
                explain.LECTURE_CLASSES, self.preset, scores, self._moved(scores), 1.0, "svm", None
            )
        query, trained = self._query.query, self._training.usable
        if query is None or trained is None:
            return None
        chain = explain.follow(trained.model, trained.run.scaler, query.vector)
        label = int(predict(chain.scores)) if query.subject.label is None else query.subject.label
        settings, source = trained.run.settings, Source(query, trained, chain)
        moved = self._moved(chain.scores)
        return Case(
            query.problem.classes, label, chain.scores, moved, settings.delta, settings.loss, source
        )
