"""Using a widget's own painting in a figure."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter


class Twin(Protocol):
    """A second copy of a pane's widget. It is never shown, so it has no focus and no pointer."""

    def resize(self, size: QSize, /) -> None: ...

    def paint_figure(self, painter: QPainter) -> None: ...


def drawn_by(twin: Twin) -> Callable[[QPainter, QRectF], None]:
    def draw(painter: QPainter, area: QRectF) -> None:
        twin.resize(area.size().toSize())
        painter.translate(area.topLeft())
        twin.paint_figure(painter)

    return draw
