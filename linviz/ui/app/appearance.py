"""The theme and the text size that the user has chosen."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from linviz.files.preferences import Preferences
from linviz.ui.widgets import theme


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
        theme.apply(self.scheme, self.text_size)
