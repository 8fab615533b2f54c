"""A workspace that shows one of several pages."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from linviz.ui.widgets.card import Card
from linviz.ui.widgets.controls import Segments
from linviz.ui.widgets.layouts import column, scrolling


def bring_to_front(stack: QStackedWidget, page: QWidget | None) -> None:
    """If the old page had the focus, a card takes it. Qt would ring the first button."""
    old, focus = stack.currentWidget(), stack.window().focusWidget()
    if page is None or page is old:
        return
    had_focus = bool(old and focus and old.isAncestorOf(focus))
    stack.setCurrentWidget(page)
    cards = (card for card in page.findChildren(Card) if card.isVisibleTo(page))
    if had_focus and (first := next(cards, None)):
        first.setFocus()


class Pages(QWidget):
    """`titles` gives each page's name its title and tooltip."""

    def __init__(self, titles: Mapping[str, tuple[str, str]], pages: Sequence[QWidget]) -> None:
        super().__init__()
        self.setProperty("folds", True)  # Its page buttons hide when a pane is enlarged.
        self._names = list(titles)
        self.page = self._names[0]
        self.tabs, self._stack = Segments(titles, self.show_page), QStackedWidget()
        for page in pages:
            self._stack.addWidget(scrolling(page))
        self.setLayout(column(self.tabs, (self._stack, 1)))

    def show_page(self, name: str) -> None:
        self.page = name
        self.tabs.show_value(name)
        bring_to_front(self._stack, self._stack.widget(self._names.index(name)))
