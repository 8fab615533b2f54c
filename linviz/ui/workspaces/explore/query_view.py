"""The selected image, large. Pointing at a pixel shows its numbers."""

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import described
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.tiles import Tile


@guarded
class QueryView(QWidget):
    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        described(self, "Query", "The selected image. Point at a pixel to see its numbers.")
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
            self._frame = paint.picture(painter, area, self.tile.picture)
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

    def leaveEvent(self, event: QEvent) -> None:
        self.show_tile(self.tile)
