"""The base of every pane: a card that shows a part of the session."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Signal

from linviz.state.photos import PhotosState
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.page import Page, Size
from linviz.ui.widgets import theme
from linviz.ui.widgets.card import Card


class Pane(Card):
    file_wanted = Signal(str)
    """Asks the window to let the user choose a file of this kind."""
    exports: tuple[str, ...] = ()
    """The keys of `DATA_EXPORTS` and `PANE_TABLES` that this pane's export menu offers."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(title)
        self.session = session

    def settle(self) -> None:
        """A pane that appears while the data is being replaced waits until that is over."""
        if self.session.data.in_change:
            self.invalidate()
        else:
            super().settle()

    def figure(self) -> Figure:
        """What the pane shows, in full and without its controls. Raises `NoFigureError`."""
        raise NoFigureError(self.title, "It holds only settings. Click another pane first.")

    @contextmanager
    def page(self, size: Size) -> Iterator[Page]:
        """The figure at this size. Draw it inside the `with`, where figures' colours hold."""
        self.settle()
        with theme.for_figure():
            yield Page(self.figure(), size)

    @property
    def photo_stores(self) -> tuple[PhotosState, ...]:
        """Where the sharp photos of its figure may come from."""
        return self.session.photos, self.session.new_pictures.photos

    def about(self, *details: str, run: bool = False) -> str:
        """A figure's subtitle: the data set, with `run` the model in view, and the details."""
        card, training = self.session.data.card, self.session.training
        parts = [card.name if card else ""]
        if run and (shown := training.shown):
            parts.append(f"{shown.run.name}, step {shown.step:,}" if training.run else "untrained")
        return " · ".join(filter(None, [*parts, *details]))
