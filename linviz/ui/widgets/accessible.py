"""Gives a screen reader the words that widgets paint, which it cannot otherwise see."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from linviz.ui.widgets.overrides import guarded


def expose_message(widget: QWidget, message: str) -> None:
    """Describes the widget by the message that it paints, or by its tip if there is none."""
    if message != (widget.property("message") or ""):
        widget.setProperty("message", message)
        widget.setAccessibleDescription(message or widget.property("tip") or "")


@guarded
class PaintedText(QLabel):
    """One line that a subclass paints, and whose words it sets as the accessible name.

    It is a QLabel so that a screen reader treats it as text. The label's own text stays empty,
    because each change of that would lay out the pane again.
    """

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)
