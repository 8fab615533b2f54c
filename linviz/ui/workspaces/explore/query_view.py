"""The selected image, large. Pointing at a pixel shows its numbers."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import described
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.tiles import Tile, paint_picture


@guarded
class QueryView(QWidget):
    opened = Signal()
    """A double click, or Space."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        tip = "Point at a pixel to see its numbers. A double click or Space opens the image large."
        described(self, "Query", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._shows_focus = False
        self.tile: Tile | None = None
        self.reading = ""
        self._frame = QRectF()

    def show_tile(self, tile: Tile | None) -> None:
        self.tile, self.reading = tile, ""
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.tile is None:
            return
        line = theme.px(18)
        side = max(1, min(self.width(), self.height() - line - 5))
        area = QRectF((self.width() - side) / 2, (self.height() - side - line) / 2, side, side)
        with paint.painter_for(self) as painter:
            self._frame = paint_picture(painter, area, self.tile)
            if self._shows_focus and self.hasFocus():
                paint.outline(painter, self._frame.adjusted(1, 1, -1, -1), "text")
            below = QRectF(0, area.bottom() + 2, self.width(), line)
            paint.text(painter, below, self.reading or self.tile.caption, bold=not self.reading)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.reading = ""
        if self.tile and self._frame.contains(event.position()):
            pixels = self.tile.picture
            place = (event.position() - self._frame.topLeft()) * (
                len(pixels) / self._frame.height()
            )
            down, across = (
                min(int(place.y()), len(pixels) - 1),
                min(int(place.x()), pixels.shape[1] - 1),
            )
            self.reading = f"[{down}, {across}] = {', '.join(map(str, pixels[down, across]))}"
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._shows_focus = event.reason() != Qt.FocusReason.MouseFocusReason
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.opened.emit()
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.show_tile(self.tile)
