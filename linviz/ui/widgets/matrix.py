"""Grids with headings: coloured numbers, or one row of templates for each model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from linviz.learn.base.arrays import Bytes
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.cells import Cells


class _Headed(Cells):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.down: Sequence[str] = ()
        """The rows' headings, each of one or more lines."""
        self.across: Sequence[str] = ()

    def _heading_width(self) -> int:
        metrics = QFontMetrics(theme.font(12))
        lines = (line for heading in self.down for line in heading.split("\n"))
        return min(max(map(metrics.horizontalAdvance, lines), default=0), theme.px(130)) + 14

    def paint_headings(self, painter: QPainter) -> None:
        shown, line = self.visible(), theme.px(16)
        painter.setClipRect(QRectF(0, self.frozen.y(), self.width(), self.height()))
        for row in {index // self.columns for index in shown}:
            area, lines = self.area_of(row * self.columns), self.down[row].split("\n", 2)
            top = area.center().y() - line * len(lines) / 2
            for at, words in enumerate(lines):
                place = QRectF(0, top + at * line, max(self.frozen.x(), area.x()) - 6, line)
                paint.text(painter, place, words, "muted" if at else "text", paint.RIGHT, 12)
        painter.setClipRect(QRectF(self.frozen.x(), 0, self.width(), self.height()))
        for at in {index % self.columns for index in shown}:
            area = self.area_of(at)
            place = QRectF(area.x(), max(self.frozen.y(), area.y()) - line - 2, area.width(), line)
            paint.text(painter, place, self.across[at], size=12)


@dataclass(frozen=True)
class Entry:
    text: str
    strength: float = 0.0
    """From 0 to 1: how much of `colour` the cell gets."""
    colour: str = "fill"
    tip: str = ""
    marked: bool = False


class Matrix(_Headed):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.entry: Callable[[int, int], Entry] = lambda row, at: Entry("")

    def show_entries(
        self, down: Sequence[str], across: Sequence[str], entry: Callable[[int, int], Entry]
    ) -> None:
        self.down, self.across, self.entry = down, across, entry
        self.show_cells(len(down) * len(across))

    def arrange(self, room: QSize) -> None:
        self.columns, self.frozen = (
            max(1, len(self.across)),
            QPointF(self._heading_width(), theme.px(20)),
        )
        width = (room.width() - self.frozen.x()) // self.columns
        height = (room.height() - self.frozen.y()) // max(1, len(self.down))
        width, height = max(width, theme.px(42)), max(min(height, 1.2 * width), theme.px(22))
        self.first = QRectF(self.frozen.x(), self.frozen.y(), width, int(height))

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        entry, inner = self.entry(*divmod(index, self.columns)), area.adjusted(1, 1, -1, -1)
        paint.box(painter, inner, "well", 3)
        paint.box(painter, inner, theme.colour(entry.colour, entry.strength), 3)
        ink = QColor("white") if entry.strength > 0.62 else "text"
        size = min(17, max(12, area.height() / theme.px(4)))
        paint.text(painter, inner, entry.text, ink, size=size, bold=entry.marked)
        if entry.marked:
            paint.outline(painter, inner.adjusted(1, 1, -1, -1), "text")

    def cell_tip(self, index: int) -> str:
        return self.entry(*divmod(index, self.columns)).tip


class TemplateRows(_Headed):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.pictures: Sequence[Bytes] = ()

    def show_rows(
        self, down: Sequence[str], classes: Sequence[str], pictures: Sequence[Bytes], message: str
    ) -> None:
        self.down, self.across, self.pictures = down, classes, pictures
        self.show_cells(len(down) * len(classes), message)

    def arrange(self, room: QSize) -> None:
        self.columns, self.frozen = (
            max(1, len(self.across)),
            QPointF(self._heading_width(), theme.px(20)),
        )
        wide = (room.width() - self.frozen.x()) // self.columns
        tall = (room.height() - self.frozen.y()) // max(1, len(self.down))
        side = max(min(wide, tall), min(tall, theme.px(62)), theme.px(50))
        self.first = QRectF(self.frozen.x(), self.frozen.y(), side, side)

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        row, at = divmod(index, self.columns)
        paint.picture(painter, area.adjusted(2, 2, -2, -2), self.pictures[row][at])

    def cell_tip(self, index: int) -> str:
        row, at = divmod(index, self.columns)
        return f"{self.across[at]}\n{self.down[row]}"
