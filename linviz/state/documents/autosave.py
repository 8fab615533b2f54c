"""Keeps the draft of the open document up to date, and says when it cannot."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linviz.files.experiments.document import Document
from linviz.files.experiments.draft_folder import DraftFolder
from linviz.files.experiments.drafts import Drafts
from linviz.files.experiments.experiment import Experiment
from linviz.files.safety import cause
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, silent
from linviz.state.documents.locks import Locks
from linviz.state.documents.work import Work
from linviz.state.jobs import JobSlot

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
        """A second window leaves no draft of its own until something is edited in it."""
        self._absorbed: list[str] = []
        self._job = JobSlot(self)
        self._job.failed.connect(self._fail)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)

    @property
    def behind(self) -> bool:
        """Whether there are edits that the draft lacks."""
        return self.folder is not None and self._edits != self._saved_edits

    def with_draft(self, work: Work, report: Report) -> Work:
        """Write the first draft of work that has runs. Call it in the job that opens the work.

        That can take seconds, which would otherwise hold up the first save, or a quit.
        """
        document = work.document
        folder = work.folder or self._drafts.open(document.id)
        if folder is None or folder.written or work.in_second_window or not work.experiment.runs:
            return work
        with suppress(LinvizError):  # The first save tries again, and tells the user.
            self._locks.acquire(document.id)
            modified = document.modified or bool(work.changes)
            folder.save(replace(document, modified=modified), work.experiment, report)
        return replace(work, folder=folder)

    def begin(self, work: Work) -> None:
        """Change to other work. Call `finish` first."""
        self.folder = work.folder or self._drafts.open(work.document.id)
        self.has_draft = self._drafts.summary(work.document.id) is not None
        self._saved_edits, self._absorbed = self._edits, work.absorbed
        self._dormant = work.in_second_window and not self.has_draft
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
        self._job.cancel()
        self._job.finish()
        self._timer.stop()
        if snapshot and self.folder and not self._dormant:
            try:
                self._write(self.folder, *snapshot, self._absorbed, silent)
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
                lambda job: self._write(folder, *snapshot, absorbed, job.report),
                lambda _: self._succeed(edits),
            )

    def _write(
        self,
        folder: DraftFolder,
        document: Document,
        experiment: Experiment,
        absorbed: list[str],
        report: Report,
    ) -> None:
        self._locks.acquire(document.id)
        folder.save(document, experiment, report)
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
            if isinstance(error.__cause__, OSError):  # The name of a part would mean nothing.
                self.error = f"Cannot write to {self._drafts.folder}: {cause(error.__cause__)}."
            self.error_changed.emit()
