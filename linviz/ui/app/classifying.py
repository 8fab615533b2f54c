"""The ways in which new pictures come in, and in which their predictions go out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from linviz.files.class_folders import Copies, copy_by_class
from linviz.files.exports import check_predictions_target, write_new_predictions
from linviz.files.safety import check_target
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import Unlabelled
from linviz.state.jobs import Job
from linviz.state.session import Session
from linviz.ui.app.dialogs import FilePicker
from linviz.ui.app.notices import Notices, Offer
from linviz.ui.app.reading_dialog import show_left_out
from linviz.ui.workspaces.common.wording import count_of

_TOPIC = "new pictures"


class Classifying(QObject):
    def __init__(
        self, window: QWidget, session: Session, picker: FilePicker, notices: Notices
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._picker, self._notices = window, session, picker, notices
        self._state = session.new_pictures
        self._open_as_set: Callable[[], object] | None = None
        self._state.opened.connect(self._report_opened)
        self._state.changed.connect(self._drop_stale_notice)

    @property
    def left_by_set(self) -> set[str]:
        """The names of the open set's pictures that have no class."""
        problem = self._session.data.problem
        skipped = problem.dataset.skipped if problem else ()
        return {item.path for item in skipped if isinstance(item, Unlabelled)}

    def choose(self) -> None:
        if path := self._picker.folder("Choose a folder of pictures to classify"):
            self._open(path)

    def open_left_by_set(self) -> None:
        if card := self._session.data.card:
            self._open_as_set = None
            self._state.open(Path(card.location.where), self.left_by_set)

    def take(self, path: Path, open_as_set: Callable[[], None]) -> None:
        """What was dropped is classified if it holds pictures without classes, or else opened."""
        data = self._session.data
        if data.problem is None or not (path.is_dir() or path.suffix.lower() == ".zip"):
            open_as_set()
            return
        from linviz.files.readers.unlabelled import holds_only_unlabelled  # Late, like all readers.

        data.loading.start(
            lambda job: holds_only_unlabelled(path, job.report),
            lambda unlabelled: self._open(path, open_as_set) if unlabelled else open_as_set(),
            f"Opening {path.name}",
        )

    def export_table(self) -> None:
        session, pictures, found = self._session, self._state.pictures, self._state.found
        problem = session.data.problem
        path = self._picker.target("Export the predictions", "predictions.csv")
        if not (path and pictures and found and problem):
            return

        def save(_: Job) -> None:
            for dataset in (problem.dataset, pictures.dataset):
                check_target(path, dataset)
            check_predictions_target(path, pictures.card.location)
            write_new_predictions(path, pictures.dataset.file_names, found)

        session.exporting.queue(
            save, lambda _: session.told.emit(f"Saved {path.name}"), f"Saving {path.name}"
        )

    def copy_to_folders(self) -> None:
        pictures, found = self._state.pictures, self._state.found
        target = self._picker.folder("Choose where to make a folder for each class")
        if target and pictures and found:
            self._session.exporting.queue(
                lambda job: copy_by_class(pictures, found, target, job.report),
                partial(self._report_copies, target),
                "Copying",
            )

    def _open(self, path: Path, open_as_set: Callable[[], object] | None = None) -> None:
        def start() -> None:
            self._open_as_set = open_as_set
            if self._session.data.problem:
                self._state.open(path)
            else:
                self._session.failed.emit(LinvizError("Open a data set first, then the pictures."))

        if self._session.data.loading.busy:  # They are meant for the set that is being opened.
            self._session.requests.when_ready(_TOPIC, start)
        else:
            start()

    def _report_opened(self) -> None:
        pictures = self._state.pictures
        assert pictures is not None
        sentences: list[str] = []
        offers: list[Offer] = []
        if self._open_as_set:
            sentences.append(
                f"The pictures in {pictures.dataset.name} have no classes, "
                f"so they get those of {pictures.card.name}."
            )
            offers.append(("Open as a set", "Use them as the data set instead.", self._open_as_set))
        if skipped := pictures.dataset.skipped:
            sentences.append(f"Left out: {count_of(len(skipped), 'item')}.")
            explain = partial(show_left_out, self._window, pictures.dataset)
            offers.insert(0, ("Show why", "List each item with its reason.", explain))
        self._notices.drop(_TOPIC, "reading")
        if sentences:
            self._notices.post(_TOPIC, " ".join(sentences), offers)

    def _drop_stale_notice(self) -> None:
        if self._state.pictures is None:
            self._notices.drop(_TOPIC)

    def _report_copies(self, target: Path, copies: Copies) -> None:
        words = f"Copied {count_of(copies.made, 'picture')} into the class folders in {target}."
        if copies.already_there:
            words += f" Already there: {copies.already_there:,}."
        if copies.failures:
            words += f" Not copied: {len(copies.failures):,}. {' '.join(copies.failures[:3])}"
        self._notices.post(_TOPIC, words, alarm=bool(copies.failures))
