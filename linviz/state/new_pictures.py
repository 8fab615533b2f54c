"""Pictures from outside the set, and their classes under the classifier in view."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.learn.base.arrays import Bytes, Ints
from linviz.learn.base.work import Report
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Knn, Trained
from linviz.learn.evaluate.unlabelled import NewPredictions, by_model, by_vote
from linviz.learn.features.base import Representation
from linviz.state.browser import BrowserState
from linviz.state.data import DataState
from linviz.state.jobs import JobSlot
from linviz.state.photos import PhotosState
from linviz.state.query import QueryState
from linviz.state.training import TrainingState

if TYPE_CHECKING:
    from linviz.files.new_pictures import NewPictures

ORDERS = {"name": "By file name", "unsure": "Least sure first", "sure": "Surest first"}


@dataclass(frozen=True)
class _Request:
    problem: Problem
    classifier: Knn | Trained

    def classify(self, vectors: Bytes, report: Report) -> NewPredictions:
        if isinstance(self.classifier, Knn):
            return by_vote(self.classifier, self.problem, vectors, report)
        return by_model(self.classifier, vectors)


class NewPicturesState(QObject):
    """They last until they are closed, or another set is opened. No experiment stores them."""

    changed = Signal()
    opened = Signal()

    def __init__(
        self,
        parent: QObject,
        data: DataState,
        query: QueryState,
        training: TrainingState,
        browser: BrowserState,
    ) -> None:
        super().__init__(parent)
        self._data, self._query, self._training = data, query, training
        self.pictures: NewPictures | None = None
        self.found: NewPredictions | None = None
        self.classifier: Knn | Trained | None = None
        """What `found` comes from."""
        self.in_view = False
        """Whether they take the place of the set's images."""
        self.order = "name"
        self.label: int | None = None
        """If only one predicted class is listed, that one."""
        self.rows: Ints = np.empty(0, np.intp)
        self.reading, self.encoding = JobSlot(self), JobSlot(self)
        self.classifying, self._selecting = JobSlot(self), JobSlot(self)
        self.photos = PhotosState(self, data, follows_data=False)
        self._rows_by_name: dict[str, int] = {}
        self._representation: Representation | None = None
        self._vectors: Bytes | None = None
        self._asked: _Request | None = None
        self._browser, self._pick = browser, browser.pick
        browser.changed.connect(self._yield_to_pick)
        data.closed.connect(self.close)
        for signal in (
            data.changed,
            query.knn_changed,
            training.model_changed,
            training.runs_changed,
        ):
            signal.connect(self._update)

    @property
    def selected(self) -> int | None:
        """The row of the picture that is the query, if one is."""
        query, pictures = self._query.query, self.pictures
        if query is None or pictures is None or query.subject.index is not None:
            return None
        row = self._rows_by_name.get(query.subject.name)
        same = row is not None and np.array_equal(
            pictures.dataset.images[row], query.subject.original
        )
        return row if same else None

    @property
    def is_stopped(self) -> bool:
        """Whether the work on them was cancelled or has failed, so that they lack predictions."""
        busy = self.encoding.busy or self.classifying.busy
        return self.pictures is not None and self.found is None and not busy

    def open(self, path: Path, only: Collection[str] | None = None) -> None:
        """With `only`, `path` is the open set, and these are some of the files it left out."""
        from linviz.files.new_pictures import read_new_pictures  # Late, like all readers.

        card = self._data.card
        assert card is not None
        self.reading.start(
            lambda job: read_new_pictures(path, card, card.shape, job.report, only),
            self._use,
            f"Reading {path.name}",
        )

    @Slot()
    def close(self) -> None:
        self.reading.cancel()
        self._use(None)

    def show(self, in_view: bool) -> None:
        self.in_view = in_view and self.pictures is not None
        self.changed.emit()

    def show_order(self, order: str) -> None:
        self.order = order
        self._list()

    def show_class(self, label: int | None) -> None:
        self.label = label
        self._list()

    def select(self, row: int) -> None:
        if (pictures := self.pictures) and row != self.selected:
            name, image = pictures.dataset.file_names[row], pictures.dataset.images[row].copy()
            self._selecting.start(
                lambda job: pictures.files.read(row), partial(self._query.show_picture, name, image)
            )
        else:
            self._selecting.cancel()

    def go_on(self) -> None:
        self._asked = None
        if self._vectors is None:
            self._representation = None
        self._update()

    def _use(self, pictures: "NewPictures | None") -> None:
        for slot in (self.encoding, self.classifying, self._selecting):
            slot.cancel()
        self.pictures, self.in_view = pictures, pictures is not None
        self.photos.use(pictures.dataset if pictures else None)
        names = pictures.dataset.file_names if pictures else ()
        self._rows_by_name = {name: row for row, name in enumerate(names)}
        self._representation = self._vectors = self._asked = self.label = None
        self._receive(None, None)
        if pictures:
            self._update()
            self.opened.emit()

    @Slot()
    def _yield_to_pick(self) -> None:
        """Images that were picked in another pane, such as a confusion's, need the browser."""
        before, self._pick = self._pick, self._browser.pick
        if self.in_view and self._pick and self._pick.title != (before and before.title):
            self.show(False)

    def _classifier(self) -> Knn | Trained:
        """The run in view. Without one that can score these images, the neighbours' vote."""
        usable = self._training.usable
        if usable and usable.run is self._training.run and usable.run.outcome != "diverged":
            return usable
        return Knn(self._query.k, self._query.metric)

    @Slot()
    def _update(self) -> None:
        problem, pictures = self._data.problem, self.pictures
        if problem is None or pictures is None:
            return
        if problem.representation is not self._representation:
            self._encode(pictures, problem.representation)
        vectors, request = self._vectors, _Request(problem, self._classifier())
        # While a run trains, the last predictions stay up, so that the list does not churn.
        waits = self._training.running and (self.found is not None or self.classifying.busy)
        if vectors is not None and request != self._asked and not waits:
            self._asked = request
            self.classifying.start(
                lambda job: request.classify(vectors, job.report),
                partial(self._receive, request.classifier),
                "Classifying",
            )

    def _encode(self, pictures: "NewPictures", representation: Representation) -> None:
        def keep(vectors: Bytes) -> None:
            self._vectors = vectors
            self._update()

        self._representation, self._vectors, self._asked = representation, None, None
        self.classifying.cancel()
        self.encoding.start(
            lambda job: pictures.vectors(representation, job.report), keep, "Encoding"
        )
        self._receive(None, None)

    def _receive(self, classifier: Knn | Trained | None, found: NewPredictions | None) -> None:
        self.classifier, self.found = classifier, found
        self._list()

    def _list(self) -> None:
        rows, found = np.arange(len(self.pictures) if self.pictures else 0), self.found
        if found and self.order != "name":
            sign = 1 if self.order == "unsure" else -1
            rows = np.argsort(sign * found.confidence, kind="stable")
        if found and self.label is not None:
            rows = rows[found.predicted[rows] == self.label]
        self.rows = rows
        self.changed.emit()
