"""One page of the manual at a time, with its links and the way back."""

from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from linviz.ui.app.manual_pages import docs_folder, sections_of, typeset
from linviz.ui.widgets import theme
from linviz.ui.widgets.overrides import guarded


@guarded
class ManualView(QTextBrowser):
    """It keeps its own history, because Qt's would load a page again without its typesetting."""

    moved = Signal(int)
    """To this position in `page`."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.page: Path | None = None
        self.history: list[tuple[Path, int]] = []
        self.matches: list[QTextCursor] = []
        self._phrase = ""
        self._kept = 0, 0
        """The position that was last gone to, and the scroll bar's value there."""
        self._reflow = QTimer(self, singleShot=True, interval=30)
        self._reflow.timeout.connect(self._typeset_again)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.anchorClicked.connect(self._follow)

    @property
    def position(self) -> int:
        """That of the text at the top, or of the heading gone to if it cannot scroll so far."""
        position, scrolled = self._kept
        if scrolled == self.verticalScrollBar().value():
            return position
        return self.cursorForPosition(QPoint(theme.px(16), theme.px(8))).position()

    def go_to(self, page: Path, position: int = 0) -> None:
        if self.page and (self.page, self.position) != (page, position):
            self.history.append((self.page, self.position))
        self._show(page, position)

    def go_back(self) -> None:
        if self.history:
            self._show(*self.history.pop())

    def highlight(self, phrase: str) -> None:
        self._phrase, self.matches, marks = phrase, [], []
        found = self.document().find(phrase)
        while not found.isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = found
            mark.format.setBackground(theme.colour("second", 0.35))
            marks.append(mark)
            self.matches.append(found)
            found = self.document().find(phrase, found)
        self.setExtraSelections(marks)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        page = docs_folder() / link.path() if link.path() else self.page
        if page and page.suffix == ".md" and page.is_file():
            starts = {section.anchor: section.start for section in sections_of(page)}
            self.go_to(page, starts.get(link.fragment(), 0))

    def _show(self, page: Path, position: int) -> None:
        if page != self.page:
            self.page = page
            self._typeset()
        self._scroll_to(position)
        self.moved.emit(position)

    def _typeset(self) -> None:
        assert self.page is not None
        width = self.width() - self.verticalScrollBar().sizeHint().width() - 2
        self.setExtraSelections([])
        # The view does not own a document that it is given, so this keeps it alive.
        document = typeset(self.page, width, self.devicePixelRatioF())
        self.setDocument(document)
        self._document = document
        self.highlight(self._phrase)

    def _typeset_again(self) -> None:
        if self.page:
            position = self.position
            self._typeset()
            self._scroll_to(position)

    def _scroll_to(self, position: int) -> None:
        cursor, bar = QTextCursor(self.document()), self.verticalScrollBar()
        self.document().size()  # Finishes the layout, which gives the scroll bar its range.
        cursor.setPosition(position)
        self.setTextCursor(cursor)
        bar.setValue(position and bar.value() + self.cursorRect(cursor).top() - theme.px(6))
        self._kept = position, bar.value()

    def resizeEvent(self, event: QResizeEvent) -> None:
        position = self.position
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._scroll_to(position)
            self._reflow.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in theme.LOOK_CHANGES:
            self._reflow.start()
