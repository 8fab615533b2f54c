"""What the Scenes menu and the list of scenes do to the user's own experiment."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMainWindow

from linviz.files.experiments import share
from linviz.files.experiments.archive import save_experiment
from linviz.files.experiments.experiment import SUFFIX
from linviz.files.experiments.scene import View, Words
from linviz.files.remote.catalogue import BUNDLED
from linviz.files.safety import check_target
from linviz.learn.base.errors import LinvizError
from linviz.state.documents.documents import Documents
from linviz.state.jobs import Job
from linviz.ui.app.benches import Benches
from linviz.ui.app.dialogs import FilePicker, ask
from linviz.ui.app.lessons.presenting import Presenting
from linviz.ui.app.lessons.scene_list import SceneList
from linviz.ui.app.lessons.screen import read_screen
from linviz.ui.app.lessons.words_dialog import WordsDialog
from linviz.ui.app.notices import Offer
from linviz.ui.workspaces.common.wording import count_of
from linviz.wording.lessons import how_students_get_images, size_in_words


class SceneCommands(QObject):
    def __init__(
        self, window: QMainWindow, benches: Benches, documents: Documents, picker: FilePicker
    ) -> None:
        super().__init__(window)
        self._window, self._benches, self._documents = window, benches, documents
        self._picker, self._bench, self._session = picker, benches.own, benches.own.session
        self.scenes, self.undo = self._session.scenes, benches.own.undo
        self.presenting = Presenting(window, benches)
        self.list: SceneList | None = None
        for signal in (self.presenting.started, benches.tour_started):
            signal.connect(self._close_list)
        documents.opened.connect(self._offer_scenes)
        self.scenes.changed.connect(self._withdraw_offer)

    def add(self) -> None:
        if self._benches.tour is None and self._session.data.card:
            view = self._view()
            words = Words(f"Scene {len(self.scenes.all) + 1}")
            self._ask_for_words("Add", words, lambda new: self.scenes.add(new, view))

    def edit(self, position: int) -> None:
        words = self.scenes.all[position].words
        self._ask_for_words("Save", words, partial(self.scenes.reword, position))

    def update(self, position: int) -> None:
        self.scenes.update(position, self._view())

    def toggle_answer_view(self, position: int) -> None:
        has_one = self.scenes.all[position].answer_view is not None
        self.scenes.set_answer_view(position, None if has_one else self._view())

    def show_list(self) -> None:
        self._benches.end_tour()
        if self.list is None:
            self.list = SceneList(self._window, self)
            corner = self._window.geometry().bottomRight() - self.list.rect().bottomRight()
            self.list.move(corner.x() - 12, corner.y() - 60)
        self.list.show()
        self.list.activateWindow()

    def present(self) -> None:
        self.presenting.start()

    def present_from_current(self) -> None:
        self.presenting.start(at_current=True)

    def share(self) -> None:
        experiment, problem = self._session.experiment(), self._session.data.problem
        if experiment is None or not experiment.scenes:
            self._session.told.emit("There are no scenes to share yet. Use Scenes > Add Scene")
            return
        dataset = problem.dataset if problem and share.needs_images(experiment) else None
        if dataset is None or experiment.included or share.catalogue_name(experiment.data, dataset):
            self._write_lesson(experiment.included is not None)
            return
        height, width, _ = dataset.shape
        question = (
            f"Your students need the images of {dataset.name}. Put them into the file?\n\n"
            f"That adds {count_of(len(dataset), 'image')} of {width} × {height} pixels with their "
            f"names, at most {size_in_words(dataset.images.nbytes)}. Without them, each student "
            "needs a copy of your data set."
        )
        answers = {"Include the Images": True, "Leave Them Out": False}
        ask(self._window, question, {a: partial(self._write_lesson, b) for a, b in answers.items()})

    def _write_lesson(self, include: bool) -> None:
        session, own = self._session, self._documents.path
        experiment, problem = session.experiment(), session.data.problem
        if experiment is None:
            return
        name = f"{own.stem if own else experiment.data.name} for students{SUFFIX}"
        path = self._picker.target("Share with students", name)
        if path is None:
            return
        dataset, source = problem.dataset if problem else None, experiment.data.location.where

        def write(_: Job) -> str:
            check_target(path, dataset)
            if any(_is_same(path, other) for other in (own, Path(source))):
                raise LinvizError(f"{path.name} is your own experiment. Choose another name.")
            lesson = share.for_students(experiment, dataset, include)
            save_experiment(lesson, path)
            images = how_students_get_images(
                lesson.data.name,
                needed=lesson.data.location.where != BUNDLED,
                included=lesson.included is not None,
                standard=not lesson.data.location.is_path,
            )
            return f"{path.name} ({size_in_words(path.stat().st_size)}) is ready to send. {images}"

        def done(words: str) -> None:
            self._bench.notices.post("shared", words)

        session.exporting.queue(write, done, f"Saving {path.name}")

    def _ask_for_words(self, action: str, words: Words, accept: Callable[[Words], object]) -> None:
        """Work that was still loading may take the place of the one that the words are for."""
        self._session.data.closed.connect(WordsDialog(self._window, action, words, accept).close)

    def _view(self) -> View:
        return self.scenes.take_view(read_screen(self._bench))

    def _close_list(self) -> None:
        if self.list:
            self.list.close()

    def _offer_scenes(self) -> None:
        self._bench.notices.drop("scenes", "shared")
        if count := len(self.scenes.all):
            offers: list[Offer] = [
                ("Show the first", "Go to the first scene.", partial(self.scenes.show, 0)),
                ("Present", "Go full screen (F5).", self.present),
            ]
            self._bench.notices.post("scenes", f"This work has {count_of(count, 'scene')}.", offers)

    def _withdraw_offer(self) -> None:
        if self.scenes.current:
            self._bench.notices.drop("scenes", "welcome", "reading", "shared")


def _is_same(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and other.exists() and path.samefile(other)
