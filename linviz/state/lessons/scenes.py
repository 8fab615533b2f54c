"""The scenes of the open experiment: editing the list, and showing one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.scene import MAX_SCENES, Scene, Screen, View, Words
from linviz.learn.base.errors import LinvizError
from linviz.state.lessons.problems import SceneProblems
from linviz.state.lessons.views import put_back, take_view
from linviz.state.run_edits import Reversible

if TYPE_CHECKING:
    from linviz.state.session import Session


class Scenes(QObject):
    changed = Signal()
    """The list, the scene in view, or whether its answer shows."""
    about_to_show = Signal(object)
    """Carries the `View`."""
    screen_wanted = Signal(object)
    """Carries a `Screen`, for the window to arrange its panes by."""
    made = Signal(object)
    """Carries a `Reversible`."""
    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.all: tuple[Scene, ...] = ()
        self.position: int | None = None
        """That of the scene whose words are on screen."""
        self.revealed = False
        self.applying = False
        self.problems = SceneProblems(self, session.data)

    @property
    def current(self) -> Scene | None:
        return None if self.position is None else self.all[self.position]

    def showing(self, run: int) -> str | None:
        """The title of a scene that needs this run."""
        needing = (s for s in self.all if any(run in view.runs for view in s.images_views))
        return next((scene.words.title for scene in needing), None)

    def restore(self, scenes: tuple[Scene, ...]) -> None:
        self._set(scenes, None)

    def take_view(self, screen: Screen) -> View:
        return take_view(self._session, screen)

    def show(self, position: int) -> None:
        """As it was stored, whatever has been done since."""
        if 0 <= position < len(self.all):
            self.position, self.revealed = position, False
            self._apply(self.all[position].view)

    def go(self, steps: int) -> None:
        if self.position is not None:
            self.show(self.position + steps)

    def reveal(self) -> None:
        if scene := self.current:
            self.revealed = True
            self._apply(scene.answer_view) if scene.answer_view else self.changed.emit()

    def close(self) -> None:
        """The words go, and the panes stay as they are."""
        self._set(self.all, None)

    def add(self, words: Words, view: View) -> None:
        """After the scene in view, or else at the end."""
        if len(self.all) >= MAX_SCENES:
            raise LinvizError(f"An experiment holds {MAX_SCENES} scenes at most.")
        at = len(self.all) if self.position is None else self.position + 1
        scenes = *self.all[:at], Scene(words, view), *self.all[at:]
        self._edit("Add Scene", "The scene is added", scenes, at)

    def reword(self, position: int, words: Words) -> None:
        old = self.all[position]
        if words != old.words:
            self._exchange("Edit Scene", position, Scene(words, old.view, old.answer_view))

    def update(self, position: int, view: View) -> None:
        old = self.all[position]
        self._exchange("Update Scene", position, Scene(old.words, view, old.answer_view))

    def set_answer_view(self, position: int, view: View | None) -> None:
        old = self.all[position]
        self._exchange("Update Scene", position, Scene(old.words, old.view, view))

    def move(self, position: int, to: int) -> None:
        if to != position and 0 <= to < len(self.all):
            scenes = list(self.all)
            scenes.insert(to, scenes.pop(position))
            self._edit("Move Scene", "The scene is moved", tuple(scenes), self._place_in(scenes))

    def delete(self, position: int) -> None:
        scenes = [*self.all[:position], *self.all[position + 1 :]]
        self._edit("Delete Scene", "The scene is deleted", tuple(scenes), self._place_in(scenes))

    def complete(self, position: int, answer: str, view: View) -> None:
        """Gives a scene of the tour the answer that has been computed for it."""
        old = self.all[position]
        new = replace(old, words=replace(old.words, answer=answer), answer_view=view)
        self.all = *self.all[:position], new, *self.all[position + 1 :]
        self.reveal() if self.revealed and position == self.position else self.changed.emit()

    def _place_in(self, scenes: list[Scene]) -> int | None:
        return scenes.index(self.current) if self.current in scenes else None

    def _exchange(self, title: str, position: int, scene: Scene) -> None:
        scenes = *self.all[:position], scene, *self.all[position + 1 :]
        self._edit(title, "The scene is updated", scenes, self.position)

    def _edit(self, title: str, outcome: str, new: tuple[Scene, ...], position: int | None) -> None:
        def use(scenes: tuple[Scene, ...]) -> None:
            returned = [at for at, scene in enumerate(scenes) if scene not in self.all]
            self._set(scenes, returned[0] if returned else self._place_in(list(scenes)))
            self.edited.emit()

        undo, redo = partial(use, self.all), partial(use, new)
        self._set(new, position)
        self._prepare_problems()
        self.edited.emit()
        self.made.emit(Reversible(title, outcome, undo, redo))

    def _set(self, scenes: tuple[Scene, ...], position: int | None) -> None:
        self._session.requests.waiting.pop("switch", None)
        self.all, self.position, self.revealed = scenes, position, False
        self.changed.emit()

    def _prepare_problems(self) -> None:
        if experiment := self._session.experiment():
            self.problems.prepare(experiment)

    def _apply(self, view: View) -> None:
        session, images = self._session, view.images
        session.training.pause()
        session.requests.waiting.pop("switch", None)
        self.about_to_show.emit(view)
        self._prepare_problems()
        self.changed.emit()
        if view.plane:
            session.plane.show_layout(view.plane)
        if images is None:
            self.screen_wanted.emit(view.screen)
            return

        def finish() -> None:
            was, self.applying = self.applying, True
            try:
                put_back(session, images)
            finally:
                self.applying = was
            self.screen_wanted.emit(view.screen)

        self.applying = True
        try:
            ready = self.problems.of(images)
            session.requests.switch(images.split, images.features, ready, finish)
        except LinvizError as error:  # The set has lost too many images for the scene's split.
            session.failed.emit(error)
            session.requests.waiting.pop("switch", finish)()
        finally:
            self.applying = False
        if "switch" in session.requests.waiting:
            self.screen_wanted.emit(view.screen)
