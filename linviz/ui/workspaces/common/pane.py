"""The base of every pane: a card that shows a part of the session."""

from linviz.state.session import Session
from linviz.ui.widgets.card import Card


class Pane(Card):
    exports: tuple[str, ...] = ()
    """The keys of `DATA_EXPORTS` that this pane's export menu offers."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(title)
        self.session = session
