"""Grids of pictures with captions."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from linviz.learn.base.arrays import Bytes
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.cells import Cells
from linviz.ui.widgets.overrides import guarded

_GAP = 3
_LINE = 16


@dataclass(frozen=True, eq=False)
class Tile:
    picture: Bytes
    caption: str = ""
    detail: str = ""
    tone: str = ""
    """A colour of the theme. `good` and `bad` also put ✓ or ✗ before the caption."""
    share: float | None = None
    """The length of a bar under the caption, from 0 to 1."""
    strong: bool = False
    tip: str = ""
    sharp: Callable[[int], Bytes | None] | None = None
    """Given a width in the screen's pixels, a sharper copy of the picture, if there is one."""


def paint_photo(painter: QPainter, area: QRectF, pixels: Bytes, smooth: bool) -> QRectF:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    taken = paint.picture(painter, area, pixels)
    painter.restore()
    return taken


def paint_picture(painter: QPainter, area: QRectF, tile: Tile) -> QRectF:
    """The sharpest copy at hand. One that has to be enlarged a lot shows its pixels as squares."""
    width = round(area.width() * painter.device().devicePixelRatioF())
    if tile.sharp is None or (pixels := tile.sharp(width)) is None:
        return paint.picture(painter, area, tile.picture)
    return paint_photo(painter, area, pixels, 2 * pixels.shape[1] > width)


def paint_cross(painter: QPainter, frame: QRectF) -> None:
    """Marks a picture as wrong, in its corner."""
    side = min(theme.px(13), frame.width() / 3)
    badge = QRectF(frame.x(), frame.y(), side, side)
    painter.fillRect(badge, QColor(170, 50, 0, 225))
    cross = badge.adjusted(0.28 * side, 0.28 * side, -0.28 * side, -0.28 * side)
    painter.setPen(paint.pen(QColor("white"), side / 9))
    painter.drawLine(cross.topLeft(), cross.bottomRight())
    painter.drawLine(cross.topRight(), cross.bottomLeft())


def paint_tile(painter: QPainter, area: QRectF, tile: Tile, lines: int) -> None:
    """The picture, and under it up to two lines of text."""
    side, line = area.width(), (area.height() - area.width()) / max(1, lines)
    size = 12 * line / theme.px(_LINE)
    paint_picture(painter, QRectF(area.x(), area.y(), side, side), tile)
    below = QRectF(area.x() - 2, area.y() + side + 2, side + 4, line)
    if tile.tone and tile.share is None:
        painter.fillRect(QRectF(area.x(), below.y() - 5, side, 3), theme.colour(tile.tone))
    if lines:
        caption = f"{paint.MARKS.get(tile.tone, '')} {tile.caption}".strip()
        paint.text(painter, below, caption, tile.tone or "text", size=size, bold=tile.strong)
    if lines > 1:
        below = QRectF(area.x(), below.bottom(), side, line - 2)
        if tile.share is not None:
            paint.bar(painter, below, tile.share, "soft")
        tone = "muted" if tile.share is None else "text"
        paint.text(painter, below, tile.detail, tone, size=size - 1, bold=tile.strong)


@guarded
class Tiles(Cells):
    """Tiles are as large as possible with all in view. Below `least` pixels, the grid scrolls."""

    opened = Signal(int)
    """Space on a tile, if `opens`. Enter still chooses it."""
    double_clicked = Signal()
    """On a tile, which the first click has chosen."""

    def __init__(self, name: str, tip: str, least: int = 50) -> None:
        super().__init__(name, tip)
        self.least, self.lines = least, 2
        self.centred, self.opens = True, False
        self.tile: Callable[[int], Tile] = [].__getitem__

    def show_tiles(self, count: int, tile: Callable[[int], Tile], message: str = "") -> None:
        self.tile = tile
        self.show_cells(count, message)

    def arrange(self, room: QSize) -> None:
        text, count = self.lines * theme.px(_LINE), max(1, self.count)
        most = max(1, room.width() // (self.least + 2 * _GAP))

        def pitch(columns: int) -> int:
            return min(room.width() // columns, room.height() // -(-count // columns) - text)

        self.columns = max(range(1, min(count, most) + 1), key=lambda c: (pitch(c), -c))
        side = pitch(self.columns)
        if side < self.least:
            self.columns = min(count, most)
            side = min(room.width() // most, max(room.height() - text, 30))
        if side > theme.px(120):
            text = round(text * min(1.6, side / theme.px(120)))
            side = max(30, min(side, room.height() // -(-count // self.columns) - text))
        spare = room - QSize(side * self.columns, (side + text) * -(-count // self.columns))
        side = max(side, 12)
        self.first = QRectF(
            spare.width() // 2 * self.centred, max(0, spare.height() // 2), side, side + text
        )

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        paint_tile(painter, area.adjusted(_GAP, _GAP, -_GAP, -_GAP), self.tile(index), self.lines)

    def cell_tip(self, index: int) -> str:
        return self.tile(index).tip

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.index_at(event.position()) >= 0:
            self.double_clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.opens and event.key() == Qt.Key.Key_Space):
            super().keyPressEvent(event)
        elif 0 <= self.current < self.count and not event.isAutoRepeat():
            self.opened.emit(self.current)


class Thumbnails(Tiles):
    """Any number of pictures at a chosen size. With two `lines`, the second is the detail."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, 60)
        self.arrows_choose, self.lines = True, 1

    def arrange(self, room: QSize) -> None:
        self.columns = max(1, round(room.width() / theme.px(self.least)))
        side = max(8, room.width() // self.columns)
        self.first = QRectF(0, 0, side, side + self.lines * theme.px(14) * (side >= theme.px(42)))

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        tile, side = self.tile(index), area.width() - 2 * _GAP
        if tile.strong:
            paint.box(painter, area, "fill")
        frame = QRectF(area.x() + _GAP, area.y() + _GAP, side, side)
        paint_picture(painter, frame, tile)
        wrong, captioned = tile.tone == "bad", area.height() > area.width()
        below = QRectF(area.x() + 1, frame.bottom(), area.width() - 2, theme.px(16))
        white = QColor("white") if tile.strong else None
        if captioned:
            paint.text(painter, below, tile.caption, white or "text", size=11)
        if captioned and self.lines > 1 and tile.detail:
            below.translate(0, theme.px(13))
            words = f"{paint.MARKS['bad' if wrong else 'good']} {tile.detail}"
            paint.text(painter, below, words, white or ("bad" if wrong else "good"), size=11)
        elif wrong:
            paint_cross(painter, frame)
