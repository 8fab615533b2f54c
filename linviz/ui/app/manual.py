"""The manual's window: the contents and a search beside the page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from linviz.ui.app.manual_pages import Section, sections_of, users_pages
from linviz.ui.app.manual_view import ManualView
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, described, label, set_role, tooltip
from linviz.ui.widgets.layouts import Splitter, column, row
from linviz.ui.workspaces.common.wording import count_of

_Key = QKeySequence.StandardKey


class Manual(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle("Manual — linviz")
        self.view = ManualView()
        self.back = button("Back", "Return to where you were reading.", self.view.go_back)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        described(self.search, "Search the manual", "Enter goes to the next place with this text.")
        self.found = label(role="muted", wrap=True)
        self.contents = QTreeWidget()
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(theme.px(14))
        self.contents.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        described(self.contents, "Contents", "").setFrameShape(QFrame.Shape.NoFrame)
        self.entries: list[tuple[Section, QTreeWidgetItem]] = []
        self._list_sections()
        side = column(row(self.back, (self.search, 1)), self.found, (self.contents, 1))
        side.setContentsMargins(8, 8, 4, 8)
        card = set_role(QFrame(), "card")
        card.setLayout(side)
        layout = column(Splitter("manual", True, (card, 27), (self.view, 73)))
        layout.setContentsMargins(8, 8, 8, 8)
        self.setLayout(layout)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.currentItemChanged.connect(self._open)
        self.contents.itemClicked.connect(self._open)
        self.view.moved.connect(self._follow_view)
        QShortcut(_Key.Find, self, self._start_search)
        QShortcut(_Key.FindNext, self, self._find_next)
        QShortcut(_Key.Back, self, self.view.go_back)
        for key in (_Key.Close, _Key.Cancel):
            QShortcut(key, self, self.close)
        room = window.screen().availableSize() * 0.9
        self.resize(min(theme.px(1080), room.width()), min(theme.px(860), room.height()))
        self.found.hide()
        self.view.go_to(self.entries[0][0].page)
        self.view.setFocus()

    def _list_sections(self) -> None:
        for page in users_pages():
            first, *others = sections_of(page)
            top = QTreeWidgetItem(self.contents, [first.title])
            self.entries += [(first, top), *((s, QTreeWidgetItem(top, [s.title])) for s in others)]
        for section, item in self.entries:
            item.setToolTip(0, tooltip(section.title))

    def _open(self, item: QTreeWidgetItem | None) -> None:
        for section, listed in self.entries:
            if listed is item:
                self.view.go_to(section.page, section.start)

    def _follow_view(self, position: int) -> None:
        self.back.setEnabled(bool(self.view.history))
        passed = [i for s, i in self.entries if s.page == self.view.page and s.start <= position]
        if passed:
            passed[0].setExpanded(True)
            self._select(passed[-1])

    def _select(self, item: QTreeWidgetItem) -> None:
        self.contents.blockSignals(True)
        self.contents.setCurrentItem(item)
        self.contents.blockSignals(False)

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _hits(self) -> list[Section]:
        phrase = self.search.text().strip().lower()
        return [section for section, _ in self.entries if phrase in section.text.lower()]

    def _filter(self) -> None:
        """Leaves in the contents only the sections that have the text."""
        phrase, hits = self.search.text().strip(), self._hits()
        pages = {section.page for section in hits}
        self.contents.blockSignals(True)  # Hiding the current entry must not turn the page.
        for section, item in self.entries:
            item.setHidden(section not in hits if item.parent() else section.page not in pages)
            item.setExpanded(bool(phrase) or section.page == self.view.page)
        self.contents.blockSignals(False)
        self.found.setText(f"In {count_of(len(hits), 'section')}" if hits else "Not in the manual")
        self.found.setVisible(bool(phrase))
        self.view.highlight(phrase)

    def _find_next(self) -> None:
        """On this page, and then on the next one that has the text."""
        view, hits = self.view, self._hits()
        if not (hits and view.page and self.search.text().strip()):
            return
        passed = view.textCursor().position()
        ahead = [match for match in view.matches if match.selectionStart() >= passed]
        if not ahead:
            pages = users_pages()
            later = pages[pages.index(view.page) + 1 :] if view.page in pages else []
            view.go_to(next((hit for hit in hits if hit.page in later), hits[0]).page)
            ahead = view.matches
        for match in ahead[:1]:
            view.setTextCursor(match)
            self._follow_view(match.selectionStart())


def show_manual(window: QWidget) -> Manual:
    """A window has one manual, which opens again where it was left."""
    manual = window.findChild(Manual) or Manual(window)
    manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
    manual.show()
    manual.raise_()
    manual.activateWindow()
    return manual
