"""The base of every pane: a card that shows a part of the session."""

from PySide6.QtCore import Signal

from linviz.state.session import Session
from linviz.ui.widgets.card import Card


class Pane(Card):
    file_wanted = Signal(str)
    """Asks the window to let the user choose a file of this kind."""
    exports: tuple[str, ...] = ()
    """The keys of `DATA_EXPORTS` that this pane's export menu offers."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(title)
        self.session = session
