"""A workspace that shows one of several pages."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from linviz.ui.widgets.controls import Segments
from linviz.ui.widgets.layouts import column, scrolling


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
        self._stack.setCurrentIndex(self._names.index(name))
