"""Keeps the draft of the open document up to date, and says when it cannot."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linviz.files.experiments.document import Document
from linviz.files.experiments.draft_folder import DraftFolder
from linviz.files.experiments.drafts import Drafts
from linviz.files.experiments.experiment import Experiment
from linviz.learn.base.errors import LinvizError
from linviz.state.documents.finder import Work
from linviz.state.documents.locks import Locks
from linviz.state.jobs import Job, JobSlot

_DELAY_MS = 1_500
_RETRY_MS = 4_000


class Autosave(QObject):
    error_changed = Signal()
    first_saved = Signal()

    def __init__(
        self,
        parent: QObject,
        drafts: Drafts,
        locks: Locks,
        snapshot: Callable[[], tuple[Document, Experiment] | None],
    ) -> None:
        super().__init__(parent)
        self._drafts, self._locks, self._snapshot = drafts, locks, snapshot
        self.error = ""
        """Why the last attempt failed. It stays until one succeeds."""
        self.folder: DraftFolder | None = None
        self.has_draft = False
        self._edits = self._saved_edits = 0
        self._dormant = False
        self._absorbed: list[str] = []
        self._job = JobSlot(self)
        self._job.failed.connect(self._fail)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)

    @property
    def behind(self) -> bool:
        """Whether there are edits that the draft lacks."""
        return self.folder is not None and self._edits != self._saved_edits

    def begin(self, work: Work) -> None:
        """Change to other work. Call `finish` first."""
        self.folder = work.folder or self._drafts.open(work.document.id)
        self.has_draft, self._absorbed = work.folder is not None, work.absorbed
        self._saved_edits = self._edits
        # A second window that only looks on leaves no draft.
        self._dormant = bool(work.copied_from and work.document.fork)
        if not self._dormant:
            self._timer.start(0)

    def note_edit(self) -> None:
        self._edits += 1
        self._dormant = False
        self.note_view()

    @Slot()
    def note_view(self) -> None:
        """Something has changed that is worth saving, but no loss if it is not saved."""
        if not (self._timer.isActive() or self._dormant):
            self._timer.start(_DELAY_MS)

    def finish(self) -> None:
        """Save now, on this thread. Afterwards `behind` says whether edits would be lost."""
        snapshot = self._snapshot()
        # The first save of many runs is slow, and unedited they are still where they came from.
        needless = self._dormant or bool(
            snapshot and snapshot[1].runs and not self.has_draft and not self.behind
        )
        self._job.cancel()
        self._job.finish()
        self._timer.stop()
        if snapshot and self.folder and not needless:
            try:
                self._write(self.folder, *snapshot, self._absorbed, None)
                self._succeed(self._edits)
            except LinvizError as error:
                self._fail(error)

    def stop(self) -> None:
        self._timer.stop()
        self.folder = None

    @Slot()
    def _start(self) -> None:
        if not self._job.idle:
            self._timer.start(_DELAY_MS // 4)
        elif (folder := self.folder) and (snapshot := self._snapshot()):
            edits, absorbed = self._edits, self._absorbed
            self._job.start(
                lambda job: self._write(folder, *snapshot, absorbed, job),
                lambda _: self._succeed(edits),
            )

    def _write(
        self,
        folder: DraftFolder,
        document: Document,
        experiment: Experiment,
        absorbed: list[str],
        job: Job | None,
    ) -> None:
        self._locks.acquire(document.id)
        folder.save(document, experiment, *([job.report] if job else []))
        self._drafts.delete_version_1(document.id)
        for id in absorbed:
            with suppress(LinvizError):  # It would only be merged again, which changes no run.
                self._drafts.delete(id)

    def _succeed(self, edits: int) -> None:
        self._saved_edits, self._absorbed = edits, []
        if not self.has_draft:
            self.has_draft = True
            self.first_saved.emit()
        if self.error:
            self.error = ""
            self.error_changed.emit()

    @Slot(object)
    def _fail(self, error: LinvizError) -> None:
        self._timer.start(_RETRY_MS)
        if not self.error:
            self.error = str(error)
            self.error_changed.emit()
