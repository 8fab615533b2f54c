"""The theme and the text size that the user has chosen."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from linviz.files.preferences import Preferences
from linviz.ui.widgets import theme


def _look() -> object:
    """Changes with the colours and with the sizes."""
    return theme.colour("window"), theme.px(1000)


class Appearance(QObject):
    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        """Make it before any widget, since widgets ask the theme for sizes as they are built."""
        super().__init__(parent)
        self.scheme: str = preferences.get("theme", "system")
        self.text_size = theme.text_size_near(preferences.get("text_size", 1.0))
        theme.choose(self.scheme, self.text_size)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply)

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        self.apply()

    def set_text_size(self, size: float) -> None:
        self.text_size = theme.text_size_near(size)
        self.apply()

    def enlarge_text(self) -> None:
        self.set_text_size(self.text_size + 0.1)

    def shrink_text(self) -> None:
        self.set_text_size(self.text_size - 0.1)

    def apply(self) -> None:
        before, app = _look(), QApplication.instance()
        theme.choose(self.scheme, self.text_size)
        if _look() != before and isinstance(app, QApplication):
            # To replace a style sheet, Qt restyles each widget once for each of its ancestors.
            # Removing the old one first is three times as fast.
            app.setStyleSheet("")
        theme.apply(self.scheme, self.text_size)
