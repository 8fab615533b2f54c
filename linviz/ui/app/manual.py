"""The manual, in a window of its own."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QTextBrowser, QWidget

from linviz.files.places import resource


def show_manual(window: QWidget) -> None:
    browser = QTextBrowser(window, openExternalLinks=True)
    browser.setWindowFlag(Qt.WindowType.Window)
    browser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    browser.setWindowTitle("Manual — linviz")
    browser.setSource(QUrl.fromLocalFile(resource().parent / "docs" / "using.md"))
    browser.resize(window.size() * 0.8)
    browser.show()
