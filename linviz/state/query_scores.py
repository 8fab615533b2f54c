"""The query's scores under the model in view."""

from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.evaluate.explain import ForwardPass, forward_pass
from linviz.state.query import QueryState
from linviz.state.training import TrainingState


class QueryScores(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, query: QueryState, training: TrainingState) -> None:
        super().__init__(parent)
        self._query, self._training = query, training
        self._forward: ForwardPass | None = None
        query.changed.connect(self._forget)
        training.model_changed.connect(self._forget)

    @property
    def forward(self) -> ForwardPass | None:
        """Computed when first asked for. None without a query, or a model that can score it."""
        if self._forward is None:
            query, trained = self._query.query, self._training.usable
            if query and trained:
                self._forward = forward_pass(trained.model, trained.run.scaler, query.vector)
        return self._forward

    @Slot()
    def _forget(self) -> None:
        self._forward = None
        self.changed.emit()
