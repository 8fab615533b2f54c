"""A grid of templates, with a row for each model and a column for each class."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from linviz.learn.base.arrays import Bytes
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.cells import Cells


class TemplateRows(Cells):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.headings: Sequence[str] = ()
        """One for each row, of up to three lines."""
        self.classes: Sequence[str] = ()
        self.pictures: Sequence[Bytes] = ()

    def show_rows(
        self,
        headings: Sequence[str],
        classes: Sequence[str],
        pictures: Sequence[Bytes],
        message: str,
    ) -> None:
        self.headings, self.classes, self.pictures = headings, classes, pictures
        self.show_cells(len(headings) * len(classes), message)

    def arrange(self, room: QSize) -> None:
        self.columns = max(1, len(self.classes))
        lines = (line for heading in self.headings for line in heading.split("\n"))
        self.frozen = QPointF(paint.heading_width(lines), theme.px(20))
        wide = (room.width() - self.frozen.x()) // self.columns
        tall = (room.height() - self.frozen.y()) // max(1, len(self.headings))
        least = theme.px(44)
        # If the classes must scroll in any case, they may as well be large.
        side = max(least, min(tall, wide if wide >= least else theme.px(62)))
        self.first = QRectF(self.frozen.x(), self.frozen.y(), side, side)

    def paint_headings(self, painter: QPainter) -> None:
        shown, line = self.visible(), theme.px(16)
        painter.setClipRect(QRectF(0, self.frozen.y(), self.width(), self.height()))
        for row in {index // self.columns for index in shown}:
            area, lines = self.area_of(row * self.columns), self.headings[row].split("\n", 2)
            top = area.center().y() - line * len(lines) / 2
            for at, words in enumerate(lines):
                place = QRectF(0, top + at * line, max(self.frozen.x(), area.x()) - 6, line)
                paint.text(painter, place, words, "muted" if at else "text", paint.RIGHT, 12)
        painter.setClipRect(QRectF(self.frozen.x(), 0, self.width(), self.height()))
        for column in {index % self.columns for index in shown}:
            area = self.area_of(column)
            place = QRectF(area.x(), max(self.frozen.y(), area.y()) - line - 2, area.width(), line)
            paint.text(painter, place, self.classes[column], size=12)

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        row, column = divmod(index, self.columns)
        paint.picture(painter, area.adjusted(2, 2, -2, -2), self.pictures[row][column])

    def cell_tip(self, index: int) -> str:
        row, column = divmod(index, self.columns)
        return f"{self.classes[column]}\n{self.headings[row]}"
