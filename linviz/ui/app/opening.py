"""The ways in which data, experiments and pictures come in, and what the user is told of them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QInputDialog, QWidget

from linviz.files import limits, picture
from linviz.files.experiments.experiment import SUFFIX
from linviz.files.library import Location
from linviz.files.remote.catalogue import REMOTES
from linviz.files.remote.download import DownloadError
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.reading import RULES, Reading
from linviz.state.documents.documents import Documents
from linviz.state.documents.work import UnclearSet
from linviz.state.session import Session
from linviz.ui.app.autosaved import AutosavedWork
from linviz.ui.app.classifying import Classifying
from linviz.ui.app.dialogs import FilePicker, ask
from linviz.ui.app.notices import Notices, Offer
from linviz.ui.app.reading_dialog import ReadingDialog, show_left_out
from linviz.ui.app.stale_errors import StaleErrors
from linviz.ui.app.toolbar import BROWSE
from linviz.ui.app.weights_dialog import WEIGHT_FILES, WeightsNotice
from linviz.ui.workspaces.common.wording import count_of
from linviz.wording.data_changes import changes_in_words


class Opener(QObject):
    def __init__(
        self,
        window: QWidget,
        session: Session,
        documents: Documents,
        picker: FilePicker,
        notices: Notices,
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._documents = window, session, documents
        self._picker, self._notices = picker, notices
        self.classifying = Classifying(window, session, picker, notices)
        documents.opened.connect(self._report_opened)
        documents.reading_unclear.connect(self._ask_about_reading)
        documents.would_lose_work.connect(self.ask_before_leaving)
        documents.autosave.error_changed.connect(self._report_autosave)
        session.failed.connect(self.report_failure)
        session.training.runs_changed.connect(self._drop_plain_reading)
        WeightsNotice(window, session, notices)
        StaleErrors(session, notices, documents.saving)

    def open(self, place: str | Path | None) -> None:
        if place and Path(place).suffix.lower() in (".py", ".ipynb"):
            words = "Code never runs by being opened or dropped. Choose it under My code."
            self._session.failed.emit(LinvizError(words))
        elif place:
            self._documents.open(str(place))

    def open_file(self) -> None:
        self.open(self._picker.file("Open an experiment, an archive, or any file of a data set"))

    def open_folder(self) -> None:
        self.open(self._picker.folder("Open a folder of images"))

    def pick(self, name: str) -> None:
        """From the list of data sets."""
        card = self._session.data.card
        if name == BROWSE:
            self.open_folder()
        elif card and self._documents.missing and name == card.location.where:
            self._documents.locate(name)
        else:
            self._documents.open_data(Location(name))

    def open_picture(self) -> None:
        kinds = f"Pictures ({' '.join(f'*{suffix}' for suffix in sorted(picture.SUFFIXES))})"
        if path := self._picker.file("Use a picture as the query", kinds):
            self._session.import_picture(path)

    def open_weights(self) -> None:
        if path := self._picker.file("Load a weight matrix", WEIGHT_FILES):
            self._session.import_weights(path)

    def choose_size(self) -> None:
        if card := self._session.data.card:
            words = "Crop and scale the images to this many pixels a side:"
            side, agreed = QInputDialog.getInt(
                self._window, "Image size", words, card.shape[0], limits.MIN_SIDE, limits.MAX_SIDE
            )
            if agreed:
                self._documents.open_data(Location(card.location.where, side))

    def locate(self, folder: bool = True) -> None:
        pick = self._picker.folder if folder else self._picker.file
        if path := pick("Where is this experiment's data now?"):
            self._documents.locate(str(path))

    def save(self) -> None:
        self._documents.save(self._documents.path) if self._documents.path else self.save_as()

    def save_as(self) -> bool:
        """False if no file was chosen."""
        card, old = self._session.data.card, self._documents.path
        name = old.name if old else f"{card.name if card else ''}{SUFFIX}"
        path = card and self._picker.target("Save the experiment", name)
        if path:
            self._documents.save(path, confirmed=True)
        return bool(path)

    def show_reading(self) -> None:
        if card := self._session.data.card:
            self._show_reading(card.location, None)

    def _ask_about_reading(self, unclear: UnclearSet) -> None:
        self._show_reading(unclear.location, unclear.dataset)

    def _show_reading(self, location: Location, dataset: Dataset | None) -> None:
        ReadingDialog(self._window, self._session, self._documents, self._picker, location, dataset)

    def show_autosaved(self) -> AutosavedWork:
        return AutosavedWork(self._window, self._documents)

    def ask_before_leaving(self, leave: Callable[[], object]) -> None:
        def save_and_leave() -> None:
            if self.save_as() and self._documents.secure():
                leave()

        question = (
            "Your latest work would be lost. Save it somewhere else first?\n\n"
            + self._documents.autosave.error
        )
        ask(self._window, question, {"Save As…": save_and_leave, "Discard": leave})

    def take(self, content: QMimeData, session: Session) -> None:
        """What was dropped or pasted. A picture becomes the query of the session in view."""
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        if paths and paths[0].suffix.lower() in picture.SUFFIXES and not paths[0].is_dir():
            session.import_picture(paths[0])
        elif paths:
            together = len(paths) > 1 and all(path.is_dir() for path in paths)
            path = paths[0].parent if together else paths[0]
            self.classifying.take(path, partial(self.open, path))
        elif content.hasImage():
            buffer = QBuffer()
            QImage(content.imageData()).save(buffer, "PNG", 100)  # type: ignore[call-overload]
            session.import_picture(bytes(buffer.data().data()))
        else:
            session.failed.emit(LinvizError("That is neither a picture nor a file."))

    def report_failure(self, error: LinvizError) -> None:
        offers: list[Offer] = []
        if isinstance(error, DownloadError):
            tip = "Point linviz at the file that you have fetched by hand."
            offers = [("Choose the file…", tip, lambda: self._take_fetched(error.name))]
        self._notices.post("error", str(error), offers, alarm=True)

    def _take_fetched(self, name: str) -> None:
        if path := self._picker.file(f"Choose a file of {REMOTES[name].title}"):
            self._documents.open_fetched(name, path)

    def _report_autosave(self) -> None:
        if error := self._documents.autosave.error:
            words = f"Work is not being saved automatically. {error}"
            offers: list[Offer] = [
                ("Save As…", "Save the experiment somewhere else.", self.save_as),
                ("Autosaved Work…", "Delete old work to make room.", self.show_autosaved),
            ]
            self._notices.post("autosave", words, offers, alarm=True).dismiss.hide()
        else:
            self._notices.drop("autosave")

    def _report_changes(self) -> None:
        changes, card = self._documents.changes, self._session.data.card
        if card and changes:
            counts = {
                "added": changes.added,
                "removed": changes.removed,
                "edited": changes.edited,
                "moved to another class": changes.relabelled,
                "moved to another split": changes.moved_between_splits,
            }
            has_runs = bool(self._session.training.runs)
            known = None if changes.unknown else counts
            words = changes_in_words(card.name, known, changes.renamed_classes, has_runs)
            self._notices.post("changes", words)

    def _report_opened(self) -> None:
        self._notices.drop("missing", "reading", "error", "changes")
        self._report_changes()
        if warnings := self._documents.warnings:
            self._notices.post("error", " ".join(dict.fromkeys(warnings)), alarm=True)
        card, problem = self._session.data.card, self._session.data.problem
        if card and self._documents.missing:
            self._report_missing(card.location, self._documents.missing)
        elif card and problem and card.location.is_path:
            self._report_reading(problem.dataset, card.location.reading)

    def _report_missing(self, location: Location, cause: str) -> None:
        tip = "Point linviz at the data in its new place."
        folder: Offer = ("Locate folder…", tip, self.locate)
        file: Offer = ("Locate file…", tip, lambda: self.locate(folder=False))
        offers, alarm = [folder, file], True
        if location.is_lesson:
            words, offers = f"The images are in the lesson's file. {cause}", [file]
        elif remote := REMOTES.get(location.where):
            fetch = partial(self.pick, location.where)
            offers.insert(0, (f"Download ({remote.megabytes})", "It is fetched once.", fetch))
            words = f"{cause} Download it to see the images, or locate your own copy."
            alarm = not location.needs_download  # Every student meets this, and it is no fault.
        else:
            words = f"{cause} The templates and curves still show. Where is the data?"
        self._notices.post("missing", words, offers, alarm)

    def _drop_plain_reading(self) -> None:
        """Whoever trains has accepted how the set was read. A doubt or an offer stays up."""
        shown = self._notices.shown.get("reading")
        plain = shown and shown.property("role") == "notice" and len(shown.buttons) == 1
        if plain and self._session.training.runs:
            self._notices.drop("reading")

    def _report_reading(self, dataset: Dataset, reading: Reading) -> None:
        """One line for a set that is new or has something to tell, which leads to the dialog."""
        doubts = [doubt.text for doubt in dataset.reading.open_doubts(reading)]
        sentences = [dataset.reading.sentence] if self._documents.is_new else []
        offers: list[Offer] = [
            ("See or change…", "The classes, the splits and a few pictures.", self.show_reading)
        ]
        if reading.rules < RULES:
            doubts = ["This work was made with an earlier linviz, which read the set differently."]
        if dataset.skipped:
            if "left out" not in " ".join(sentences):
                sentences.append(f"Left out: {count_of(len(dataset.skipped), 'item')}.")
            explain = partial(show_left_out, self._window, dataset)
            offers.insert(0, ("Show why", "List each item with its reason.", explain))
        if count := len(self.classifying.left_by_set):
            tip = "Show the pictures that have no class, each with a predicted one."
            offers.insert(
                0, (f"Classify {count:,} unlabelled", tip, self.classifying.open_left_by_set)
            )
        if words := " ".join(filter(None, [*doubts, *sentences])):
            self._notices.post("reading", words, offers, alarm=bool(doubts))
