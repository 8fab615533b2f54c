"""Opening, saving, and the automatic saving that brings work back after a restart or a crash."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linviz.files.experiments.drafts import Drafts, document_key
from linviz.files.experiments.experiment import (
    SUFFIX,
    DataCard,
    Experiment,
    load_experiment,
    save_experiment,
)
from linviz.files.library import Location, open_dataset
from linviz.files.preferences import Preferences
from linviz.files.remote.catalogue import BUNDLED
from linviz.files.remote.download import install_files
from linviz.files.weights import holds_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.problem import Problem
from linviz.state.jobs import Job, JobSlot
from linviz.state.session import Session, problem_for

_RECENT = 8
_AUTOSAVE_MS = 1_500


@dataclass
class _Opened:
    key: str
    """Names the draft in which this work is saved automatically."""
    experiment: Experiment
    problem: Problem | None
    path: Path | None = None
    modified: bool = False
    missing: str = ""
    """Why the experiment's data could not be had."""
    trouble: list[LinvizError] = field(default_factory=list)


def _data_of(card: DataCard, location: Location, report: Report) -> Dataset:
    if location.needs_download:
        raise LinvizError(f"{card.name} has not been downloaded on this computer.")
    dataset = open_dataset(location, report)
    if (dataset.fingerprint, len(dataset.classes)) != (card.fingerprint, len(card.classes)):
        raise LinvizError(f"{location.where} holds other images than this experiment was made on.")
    return dataset


def _with_data(opened: _Opened, report: Report) -> _Opened:
    card = opened.experiment.data
    try:
        opened.problem = problem_for(
            _data_of(card, card.location, report), opened.experiment, report
        )
    except LinvizError as error:
        opened.missing = str(error)
    return opened


class Documents(QObject):
    changed = Signal()
    opened = Signal()

    def __init__(self, session: Session, preferences: Preferences, drafts: Drafts) -> None:
        super().__init__(session)
        self._session, self._preferences, self._drafts = session, preferences, drafts
        self.path: Path | None = None
        self.modified = False
        self.missing = ""
        self._key = ""
        self._edits = 0
        self._warned = False
        self._autosaving = JobSlot(self)
        self._autosaving.failed.connect(self._warn_once)
        self.saving = JobSlot(self)
        self.saving.failed.connect(session.failed)
        self._timer = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self._timer.timeout.connect(self._autosave)
        session.edited.connect(self._touch)
        session.data.loading.failed.connect(self._never_empty)

    @property
    def recent(self) -> list[str]:
        return [
            place
            for place in self._preferences.get("recent", list[str]())
            if isinstance(place, str)
        ]

    def resume(self) -> None:
        """Go on where the last start left off, or else begin with the bundled set."""
        key, path = self._preferences.get("draft", ""), self._preferences.get("document", "")

        def work(job: Job) -> _Opened:
            if path:
                return self._read_experiment(Path(path), job)
            if draft := self._drafts.get(key):
                return _with_data(_Opened(key, draft, None), job.report)
            return self._read_data(Location(BUNDLED), job)

        self._start(work, "Opening")

    def open(self, place: str, side: int | None = None) -> None:
        """An experiment, a weight matrix, or a data set by its path or name."""
        try:
            location = Location.of(place, side)
            path = Path(location.where)
            if location.is_path and path.suffix.lower() == SUFFIX:
                self._start(lambda job: self._read_experiment(path, job), f"Opening {path.name}")
            elif location.is_path and path.is_file() and holds_weights(path):
                if self._session.data.card is None:
                    raise LinvizError(f"{path.name} holds weights. Open their images first.")
                self._session.import_weights(path)
            else:
                self.open_data(location)
        except LinvizError as error:
            self._session.data.loading.failed.emit(error)

    def open_data(self, location: Location) -> None:
        self._start(
            lambda job: self._read_data(location, job), f"Opening {Path(location.where).name}"
        )

    def open_fetched(self, name: str, path: Path) -> None:
        """A downloadable set, from files that the user has fetched by hand."""

        def work(job: Job) -> _Opened:
            install_files(name, path)
            return self._read_data(Location(name), job)

        self._start(work, f"Checking {path.name}")

    def locate(self, place: str) -> None:
        """Tell an experiment where its data is now. A name from the catalogue is downloaded."""
        experiment, key, path = self._session.experiment(), self._key, self.path
        if experiment is None:
            return

        def work(job: Job) -> _Opened:
            location = Location.of(place, experiment.data.location.side)
            if location.needs_download:
                open_dataset(location, job.report)
            problem = problem_for(
                _data_of(experiment.data, location, job.report), experiment, job.report
            )
            found = replace(experiment, data=replace(experiment.data, location=location))
            return _Opened(key, found, problem, path, modified=True)

        self._start(work, "Looking for the data")

    def revert(self) -> None:
        """Drop what has not been saved to the file."""
        if path := self.path:
            self._start(
                lambda job: self._read_experiment(path, job, draft=False), "Reverting", False
            )

    def save(self, path: Path) -> None:
        experiment, edits, key = self._session.experiment(), self._edits, self._key
        if experiment is None:
            return

        def work(_: Job) -> str:
            save_experiment(experiment, path)
            return document_key(path)

        def done(new_key: str) -> None:
            self._session.told.emit(f"Saved {path.name}")
            if self._key == key:  # Other work may have been opened meanwhile.
                self._leave() if self.path is None else self._drafts.put(key, None)
                self.path, self._key, self.modified = path, new_key, self._edits != edits
                self._remember(str(path))

        self.saving.queue(work, done, f"Saving {path.name}")

    def close(self) -> None:
        """Finish saving, and end the session's threads."""
        self.saving.finish()
        self._session.close()
        self._leave()
        self._timer.stop()
        with suppress(LinvizError):  # Already said, by the first automatic save that failed.
            self._drafts.flush()

    def _read_data(self, location: Location, job: Job) -> _Opened:
        dataset = open_dataset(location, job.report)
        card, trouble = DataCard.of(dataset, location), []
        key = f"{card.fingerprint} {len(card.classes)}"
        try:
            experiment = replace(self._drafts.get(key) or Experiment(card), data=card)
        except LinvizError as error:
            experiment, trouble = Experiment(card), [error]
        return _Opened(
            key, experiment, problem_for(dataset, experiment, job.report), trouble=trouble
        )

    def _read_experiment(self, path: Path, job: Job, draft: bool = True) -> _Opened:
        key = document_key(path)
        unsaved = self._drafts.get(key) if draft else None
        opened = _Opened(key, unsaved or load_experiment(path), None, path, unsaved is not None)
        return _with_data(opened, job.report)

    def _start(self, work: Callable[[Job], _Opened], text: str, keep: bool = True) -> None:
        self._leave()
        edits = self._edits

        def done(opened: _Opened) -> None:
            self._session.training.stop()
            current = self._session.experiment()
            if not keep:
                self._drafts.put(self._key, None)
            elif current and opened.key == self._key and self._edits != edits:
                # The same work again, and it has moved on while the data was being read.
                old = opened.experiment
                opened.experiment = replace(
                    current, data=old.data, split=old.split, features=old.features
                )
                opened.modified = True
            else:
                self._leave()
            self._show(opened)

        self._session.data.loading.start(work, done, text)

    def _show(self, opened: _Opened) -> None:
        self._key, self.path, self.missing = opened.key, opened.path, opened.missing
        self._session.restore(opened.experiment, opened.problem)
        self.modified = opened.modified
        location = opened.experiment.data.location
        self._remember(str(opened.path or (location.where if location.is_path else "")))
        self.opened.emit()
        for error in opened.trouble:
            self._session.failed.emit(error)

    def _remember(self, place: str) -> None:
        recent = list(dict.fromkeys(filter(None, [place, *self.recent])))[:_RECENT]
        self._preferences.set(recent=recent, draft=self._key, document=str(self.path or ""))
        self.changed.emit()

    def _leave(self) -> None:
        """Put the work as it stands among the drafts."""
        if (self.path is None or self.modified) and (experiment := self._session.experiment()):
            self._drafts.put(self._key, experiment)

    @Slot()
    def _touch(self) -> None:
        self._edits += 1
        if not self._timer.isActive():
            self._timer.start()
        if not self.modified:
            self.modified = True
            self.changed.emit()

    @Slot()
    def _autosave(self) -> None:
        self._leave()
        self._autosaving.start(lambda _: self._drafts.flush(), cancel=False)

    @Slot(object)
    def _never_empty(self, error: LinvizError) -> None:
        """When the first thing cannot be opened, the bundled set is, and the message stays."""

        def work(job: Job) -> _Opened:
            opened = self._read_data(Location(BUNDLED), job)
            opened.trouble.append(error)
            return opened

        if not (self._key or self._session.data.loading.busy):
            self._key = BUNDLED  # Tried once only.
            self._start(work, "Opening")

    @Slot(object)
    def _warn_once(self, error: LinvizError) -> None:
        if not self._warned:
            self._warned = True
            self._session.failed.emit(
                LinvizError(f"Work cannot be saved automatically, so use File > Save. {error}")
            )
