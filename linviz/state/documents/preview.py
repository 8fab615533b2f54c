"""A data set under the reading that the user is trying out, before it is opened."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.library import Location, open_dataset
from linviz.learn.base.arrays import Array, Bytes, Ints, evenly
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import PARTS, Dataset
from linviz.learn.data.reading import RULES, LabelSource, Reading
from linviz.learn.data.roster import Roster
from linviz.learn.data.split import SplitSettings, make_split
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot

_SAMPLES = 8


@dataclass(frozen=True, eq=False)
class Overview:
    dataset: Dataset
    counts: Ints
    """Classes × parts, as the files have them."""
    samples: list[Bytes]
    """A few training images of each class."""


def _overview(dataset: Dataset, sealed: Array) -> Overview:
    """`sealed` holds the content hashes of images that must not be shown."""
    train = make_split(dataset, SplitSettings()).train
    if len(sealed):
        train = train[~np.isin(Roster.of(dataset).contents[train], sealed)]
    labels, classes = dataset.labels[train], range(len(dataset.classes))
    parts = (np.flatnonzero(dataset.origin == part) for part in range(len(PARTS)))
    return Overview(
        dataset,
        np.column_stack([dataset.counts(part) for part in parts]),
        [dataset.images[evenly(train[labels == label], _SAMPLES)] for label in classes],
    )


class ReadingPreview(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, data: DataState, location: Location, dataset: Dataset | None
    ) -> None:
        """`dataset` is the set under the location's reading, if it has been read already."""
        super().__init__(parent)
        self.location, self.reading = location, replace(location.reading, rules=RULES)
        self.overview: Overview | None = None
        """Of the last reading that worked."""
        self.error = ""
        self.job = JobSlot(self)
        self.job.failed.connect(self._fail)
        self._shown = self.reading
        self._sealed: Array = np.empty(0, np.uint64)
        card, problem = data.card, data.problem
        if card and card.roster and problem and card.location.where == location.where:
            self._sealed = card.roster.contents[problem.split.test]
        self._read(self.reading, dataset)

    @property
    def accepted(self) -> Reading | None:
        """The reading in view, with its doubts accepted. None while there is none to accept."""
        if self.overview is None or self.reading != self._shown or self.job.busy:
            return None
        report = self.overview.dataset.reading
        return replace(self.reading, accepted=tuple(doubt.kind for doubt in report.doubts))

    def choose_source(self, source: LabelSource) -> None:
        self._read(replace(self.reading, source=source))

    def choose_role(self, folder: str, role: str) -> None:
        roles = dict(self.reading.roles) | {folder: role}
        self._read(replace(self.reading, roles=tuple(roles.items())))

    def start_over(self) -> None:
        self._read(Reading())

    def close(self) -> None:
        self.job.close()
        self.job.wait()

    def _read(self, reading: Reading, known: Dataset | None = None) -> None:
        self.reading, self.error = reading, ""
        location, sealed = replace(self.location, reading=reading), self._sealed

        def work(job: Job) -> Overview:
            return _overview(open_dataset(location, job.report) if known is None else known, sealed)

        def done(overview: Overview) -> None:
            self.overview, self._shown = overview, reading
            self.changed.emit()

        self.job.start(work, done, "Reading")
        self.changed.emit()

    @Slot(object)
    def _fail(self, error: LinvizError) -> None:
        self.error, self.reading = str(error), self._shown
        self.changed.emit()
