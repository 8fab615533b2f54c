"""The document in the window: opening another, saving it, and leaving it without losing work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.experiments.archive import revision_at, revision_of, save_experiment
from linviz.files.experiments.document import Document
from linviz.files.experiments.drafts import Drafts, version_1_id
from linviz.files.experiments.experiment import SUFFIX, Experiment
from linviz.files.experiments.follow import DataChanges, follow
from linviz.files.library import Location
from linviz.files.preferences import Preferences
from linviz.files.remote.catalogue import BUNDLED
from linviz.files.remote.download import install_files
from linviz.files.safety import check_target
from linviz.files.weights import holds_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.reading import Reading
from linviz.state.documents.autosave import Autosave
from linviz.state.documents.finder import Finder
from linviz.state.documents.locks import Locks
from linviz.state.documents.upkeep import delete_draft, tidy
from linviz.state.documents.work import UnclearSet, Work
from linviz.state.jobs import Job, JobSlot
from linviz.state.session import Session

_RECENT = 8
Found = Work | UnclearSet


class Documents(QObject):
    changed = Signal()
    opened = Signal()
    reading_unclear = Signal(object)
    """Carries an `UnclearSet`, which has not been opened."""
    would_lose_work = Signal(object)
    """Work cannot be saved. Carries a function that leaves it all the same."""

    def __init__(self, session: Session, preferences: Preferences, drafts: Drafts) -> None:
        super().__init__(session)
        self._session, self._preferences, self.drafts = session, preferences, drafts
        self.document: Document | None = None
        self.missing = ""
        self.changes = DataChanges()
        """How the data set differed from the document when it was opened."""
        self.warnings: list[str] = []
        self.is_new = False
        """Whether its data set was opened for the first time."""
        self._copied_from = ""
        self._edits = self._edits_at_opening = 0
        self._revisions: dict[Path, str] = {}
        """What each file held when this window last read or wrote it."""
        self._tried_bundled = False
        self._locks = Locks(drafts.folder)
        self.autosave = Autosave(self, drafts, self._locks, self._snapshot)
        self.autosave.first_saved.connect(self._remember)
        self.saving, self._tidying = JobSlot(self), JobSlot(self)
        self.saving.failed.connect(session.failed)
        session.edited.connect(self._note_edit)
        for signal in (session.query.answered, session.scoreboard.shown):
            signal.connect(self.autosave.note_view)
        session.data.loading.failed.connect(self._never_empty)

    @property
    def path(self) -> Path | None:
        return self.document.path if self.document else None

    @property
    def modified(self) -> bool:
        return bool(self.document and self.document.modified)

    @property
    def recent(self) -> list[str]:
        places = self._preferences.get("recent", list[str]())
        return [place for place in places if isinstance(place, str)]

    def resume(self) -> None:
        """Go on where the last start left off, or else begin with the bundled set."""
        path, old_key = self._preferences.get("document", ""), self._preferences.get("draft", "")
        id = self._preferences.get("draft_id", "" if path else version_1_id(old_key))

        def find(finder: Finder) -> Found:
            if work := finder.for_draft(id):
                return work
            return finder.for_file(Path(path)) if path else finder.for_data(Location(BUNDLED))

        self._start(find, "Opening")

    def open(self, place: str, side: int | None = None) -> None:
        """An experiment, a weight matrix, or a data set by its path or name."""
        try:
            location = Location.of(place, side)
            path = Path(location.where)
            if location.is_path and path.suffix.lower() == SUFFIX:
                self._start(lambda finder: finder.for_file(path), f"Opening {path.name}")
            elif location.is_path and path.is_file() and holds_weights(path):
                if self._session.data.card is None and not self._session.data.loading.busy:
                    raise LinvizError(f"{path.name} holds weights. Open their images first.")
                self._session.import_weights(path)
            else:
                self.open_data(location)
        except LinvizError as error:
            self._session.data.loading.failed.emit(error)

    def open_data(self, location: Location, reading: Reading | None = None) -> None:
        text = f"Opening {Path(location.where).name}"
        self._start(lambda finder: finder.for_data(location, reading), text)

    def open_draft(self, id: str) -> None:
        def find(finder: Finder) -> Found:
            if work := finder.for_draft(id):
                return work
            raise LinvizError("That autosaved work is no longer there.")

        self._start(find, "Opening")

    def read_data_again(self) -> None:
        """Keep this work, and follow what has changed in its set's files."""
        if self.document:
            self.open_draft(self.document.id)

    def delete_draft(self, id: str) -> None:
        # An opening that failed or was cancelled may have left this window with its lock.
        self._locks.release(keep=[self.document.id] if self.document else [])
        delete_draft(self.drafts, id)

    def open_fetched(self, name: str, path: Path) -> None:
        """A downloadable set, from files that the user has fetched by hand."""

        def find(finder: Finder) -> Found:
            install_files(name, path)
            return finder.for_data(Location(name))

        self._start(find, f"Checking {path.name}")

    def locate(self, place: str) -> None:
        """Tell an experiment where its data is now. A name from the catalogue is downloaded."""
        if current := self._current():
            old = current.experiment.data.location
            current.document = replace(current.document, modified=True)
            self._start(
                lambda finder: finder.at(current, replace(old, where=Location.of(place).where)),
                "Looking for the data",
            )

    def revert(self) -> None:
        """Go back to the file. The looks at the test set still count."""
        current, path = self._current(), self.path
        if current is None or path is None:
            return

        def find(finder: Finder) -> Found:
            work = finder.with_data(finder.as_saved(path))
            saved, later = work.experiment, current.experiment
            if later.scoreboard.looks > saved.scoreboard.looks:
                saved.scoreboard = replace(later.scoreboard, results=saved.scoreboard.results)
                work.document = replace(work.document, modified=True)
            if saved.data == later.data and saved.seen is not None and later.seen is not None:
                saved.seen = saved.seen | later.seen
            return work

        self._start(find, "Reverting", detach=True)

    def save(self, path: Path, confirmed: bool = False) -> None:
        """Without `confirmed`, a file that something else has changed is not replaced."""
        experiment, problem = self._session.experiment(), self._session.data.problem
        edits = self._edits
        if experiment is None:
            return

        def work(_: Job) -> str:
            check_target(path, problem.dataset if problem else None)
            if not confirmed and revision_at(path) not in (None, self._revisions.get(path)):
                raise LinvizError(
                    f"{path.name} has changed since it was opened here, so it was not replaced. "
                    "Use File > Save Experiment As."
                )
            save_experiment(experiment, path)
            self._revisions[path] = revision_of(path)
            return self._revisions[path]

        def done(revision: str) -> None:
            assert self.document is not None
            modified = self._edits != edits
            self.document = replace(self.document, path=path, revision=revision, modified=modified)
            self.autosave.note_edit()
            self._remember()
            self._session.told.emit(f"Saved {path.name}")

        self.saving.queue(work, done, f"Saving {path.name}")

    def secure(self) -> bool:
        """Pause training and write the draft. Gives False if leaving now would lose work."""
        self._session.training.stop()
        self.saving.finish()
        self.autosave.finish()
        return not self.autosave.behind or (self.path is not None and not self.modified)

    def close(self) -> None:
        """End the session's threads. Call `secure` first."""
        self._session.close()
        if self._edits != self._edits_at_opening:
            self._remember()
        self.autosave.stop()
        self._locks.release()

    def _snapshot(self) -> tuple[Document, Experiment] | None:
        experiment = self._session.experiment()
        return (self.document, experiment) if self.document and experiment else None

    def _current(self) -> Work | None:
        snapshot = self._snapshot()
        return Work(*snapshot, copied_from=self._copied_from) if snapshot else None

    def _start(self, find: Callable[[Finder], Found], text: str, detach: bool = False) -> None:
        current, before = self._current(), (self.document, self._edits)

        def search(job: Job) -> Found:
            work = find(Finder(self.drafts, self._locks, current, job.report))
            if isinstance(work, Work) and not (current and current.document.id == work.document.id):
                return self.autosave.with_draft(work, job.report)
            return work

        def done(work: Found) -> None:
            if isinstance(work, UnclearSet):
                self.reading_unclear.emit(work)
                self._open_bundled_if_empty([])
                return
            if detach and self.document:  # What is reverted stays in the list of autosaved work.
                self.document = replace(self.document, path=None, revision="", places=())
            safe = self.secure()
            if self.document and work.document.id == self.document.id:
                self._show(
                    work if before == (self.document, self._edits) else self._caught_up(work)
                )
            elif safe or detach:
                self._show(work)
            else:
                self.would_lose_work.emit(partial(self._leave_for, work))

        self._session.data.loading.start(search, done, text)

    def _caught_up(self, work: Work) -> Work:
        """The same document was opened again, and edited or saved while its data was read."""
        now = self._current()
        assert now is not None
        experiment = follow(now.experiment, *work.data).experiment if work.data else now.experiment
        ready = work.experiment
        experiment = replace(
            experiment, data=ready.data, split=ready.split, features=ready.features
        )
        modified = now.document.modified or now.experiment.data.location != ready.data.location
        document = replace(now.document, places=work.document.places, modified=modified)
        return replace(work, document=document, experiment=experiment, absorbed=[])

    def _leave_for(self, work: Work) -> None:
        self.secure()
        self._show(work)

    def _show(self, work: Work) -> None:
        again = self.document is not None and work.document.id == self.document.id
        unsaved = again and self.autosave.behind
        if again and self.autosave.has_draft:
            work = replace(work, folder=self.autosave.folder)
        # Once its data has been located or downloaded, a lesson goes on where it was.
        position = self._session.scenes.position if again and not work.is_lesson else None
        self._session.restore(work.experiment, work.problem)
        modified = work.document.modified or bool(work.changes)
        self.document = replace(work.document, modified=modified)
        self.missing, self.changes, self.warnings = work.missing, work.changes, work.warnings
        self.is_new = work.is_new
        self._copied_from, self._edits_at_opening = work.copied_from, self._edits
        if work.document.path:
            self._revisions[work.document.path] = work.document.revision
        self._locks.release(keep=[work.document.id, *work.absorbed])
        self.autosave.begin(work)
        if unsaved:
            self.autosave.note_edit()
        self._remember()
        self.opened.emit()
        if work.is_lesson or position is not None:
            self._session.scenes.show(position or 0)
        self._tidying.start(lambda _: tidy(self.drafts), cancel=False)

    @Slot()
    def _remember(self) -> None:
        """Note what the next start opens, and add it to the recent files."""
        card, document = self._session.data.card, self.document
        if card is None or document is None:
            return
        self._preferences.reload()
        place = str(document.path or (card.location.where if card.location.is_path else ""))
        self._preferences.set(
            recent=list(dict.fromkeys(filter(None, [place, *self.recent])))[:_RECENT],
            draft_id=document.id if self.autosave.has_draft else self._copied_from or document.id,
            document=str(document.path or ""),
        )
        self.changed.emit()

    @Slot()
    def _note_edit(self) -> None:
        self._edits += 1
        self.autosave.note_edit()
        if self.document and not self.document.modified:
            self.document = replace(self.document, modified=True)
            self.changed.emit()

    @Slot(object)
    def _never_empty(self, error: LinvizError) -> None:
        self._open_bundled_if_empty([str(error)])

    def _open_bundled_if_empty(self, warnings: list[str]) -> None:
        """If the first thing asked for does not open, the window still shows something."""

        def find(finder: Finder) -> Found:
            work = finder.for_data(Location(BUNDLED))
            assert isinstance(work, Work)
            return replace(work, warnings=[*warnings, *work.warnings])

        if not (self.document or self._tried_bundled or self._session.data.loading.busy):
            self._tried_bundled = True
            self._start(find, "Opening")
