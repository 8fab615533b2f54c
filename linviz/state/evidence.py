"""With pretrained features: each class's best training images, and the query's evidence."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.pretrained.weights import load_network
from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.model import Model
from linviz.learn.evaluate.evidence import best_images, evidence
from linviz.learn.features.pretrained import Pretrained
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot
from linviz.state.query import Query, QueryState, input_picture
from linviz.state.training import TrainingState

_MOST_IMAGES = 24
"""For each class."""


@dataclass(frozen=True, eq=False)
class _Patches:
    query: Query
    picture: Bytes
    vectors: Floats
    attention: Floats


def _patches(query: Query) -> _Patches | str:
    """The reason, if the weights or the photo have gone: a pane's own work raises no alarm."""
    features = query.problem.representation
    assert isinstance(features, Pretrained)
    try:
        picture = input_picture(query.problem.encoding, query.subject, query.changes)
        return _Patches(query, picture, *features.patches_with(load_network(), picture))
    except LinvizError as error:
        return str(error)


class EvidenceState(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, data: DataState, query: QueryState, training: TrainingState
    ) -> None:
        super().__init__(parent)
        self._data, self._query, self._training = data, query, training
        self._ranking, self._looking = JobSlot(self), JobSlot(self)
        self.best: tuple[Ints, Floats] | None = None
        """From `best_images`. During training it may be a few steps old."""
        self.obstacle = ""
        """Why the query has no map."""
        self._patches: _Patches | None = None
        self._ranked: Model | None = None
        self._asked: Query | None = None
        data.about_to_change.connect(self._forget)

    def update(self) -> None:
        """Compute what is out of date. The pane calls this, so while hidden it costs nothing."""
        trained, problem, query = self._training.usable, self._data.problem, self._query.query
        if not (trained and problem and isinstance(problem.representation, Pretrained)):
            return
        if trained.model is not self._ranked:
            self._ranked = trained.model
            self._ranking.start(
                lambda _: best_images(trained.model, trained.run.scaler, problem, _MOST_IMAGES),
                self._receive_best,
                cancel=False,
            )
        if query is not self._asked:
            self._asked, self.obstacle = query, ""
            self._looking.cancel()
            if query and query.vector is not None:  # The neighbours come first.
                self._looking.start(lambda _: _patches(query), self._receive_patches)

    @property
    def maps(self) -> tuple[Bytes, Floats] | None:
        """What the network saw of the query, and its `evidence` under the model in view."""
        trained, found = self._training.usable, self._patches
        if not (trained and found and found.query is self._query.query):
            return None
        assert found.query.vector is not None
        return found.picture, evidence(
            trained.model, trained.run.scaler, found.query.vector, found.vectors, found.attention
        )

    def _receive_best(self, best: tuple[Ints, Floats]) -> None:
        self.best = best
        self.changed.emit()

    def _receive_patches(self, found: _Patches | str) -> None:
        self._patches, self.obstacle = (None, found) if isinstance(found, str) else (found, "")
        self.changed.emit()

    @Slot()
    def _forget(self) -> None:
        self._ranking.cancel()
        self._looking.cancel()
        self.best = self._patches = self._ranked = self._asked = None
