"""Bodies made of text and numbers: a table, a coloured matrix, paragraphs and formulas."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from linviz.ui.figures.figure import Body
from linviz.ui.figures.words import height_of, width_of, write, write_upwards
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.formula import draw_formula, formula_width
from linviz.ui.widgets.matrix_model import MatrixCell

_ROW, _PAD, _BETWEEN = 21, 14, 24
_SHORT = 20
"""A longer table goes on beside itself, if there is room."""
_AXIS = 20


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], names: int = 1) -> Body:
    """The first `names` columns hold words. The others hold numbers, which align to the right."""
    widths = [
        _PAD + max(width_of(heading, bold=True), *(width_of(row[at]) for row in rows))
        for at, heading in enumerate(headings)
    ]

    def length(width: float) -> int:
        fitting = max(1, int((width + _BETWEEN) / (sum(widths) + _BETWEEN)))
        return math.ceil(len(rows) / min(fitting, math.ceil(len(rows) / _SHORT)))

    def draw(painter: QPainter, area: QRectF) -> None:
        each = length(area.width())
        blocks = math.ceil(len(rows) / each)
        width = (area.width() + _BETWEEN) / blocks - _BETWEEN
        for block in range(blocks):
            start, own = area.x() + block * (width + _BETWEEN), rows[block * each :][:each]
            for at, cells in enumerate([headings, *own]):
                left, top = start, area.y() + at * _ROW
                for column, words in enumerate(cells):
                    place = QRectF(left + 3, top, widths[column] * width / sum(widths) - 6, _ROW)
                    align = paint.LEFT if column < names else paint.RIGHT
                    paint.text(painter, place, words, "text", align, 12, bold=not at)
                    left += place.width() + 6
                painter.setPen(paint.pen("line" if at else "text", 0.7))
                painter.drawLine(QLineF(start, top + _ROW, start + width, top + _ROW))

    return Body(draw, lambda width: (1 + length(width)) * _ROW + 1, sum(widths), most_zoom=1.3)


def matrix(
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], MatrixCell],
    titles: tuple[str, str],
    totals: Sequence[str] = (),
) -> Body:
    """`titles` name the rows and the columns, and `totals` is a last column with its heading.

    A cell that is left out stays blank.
    """
    size = 12 if len(rows) <= 20 else 10
    line = size + 3
    left = _AXIS + max(width_of(name, size) for name in rows) + 4
    right = max((width_of(words, size) for words in totals), default=-6) + 6
    widest = max(width_of(name, size) for name in columns)
    texts = {cell.text for cell in cells.values()}
    least = max(line, 1 + max((width_of(text, size, bold=True) for text in texts), default=0))

    def pitch(width: float) -> float:
        return (width - left - right) / len(columns)

    def top(width: float) -> float:
        return _AXIS + (line if widest <= pitch(width) else widest) + 4

    def draw(painter: QPainter, area: QRectF) -> None:
        grid = area.adjusted(left, top(area.width()), -right, 0)
        wide = pitch(area.width())
        tall = min(grid.height() / len(rows), max(wide, line))
        grid.setHeight(tall * len(rows))
        painter.fillRect(grid, theme.colour("well"))
        write_upwards(painter, QRectF(area.x(), grid.y(), 15, grid.height()), titles[0], "muted")
        above = QRectF(grid.x(), area.y(), grid.width(), 15)
        paint.text(painter, above, titles[1], "muted", size=12)
        for at, name in enumerate(rows):
            place = QRectF(area.x(), grid.y() + at * tall, left - 4, tall)
            paint.text(painter, place, name, "text", paint.RIGHT, size)
        for at, words in enumerate(totals, start=-1):
            place = QRectF(grid.right(), grid.y() + at * tall, right, tall)
            place.setTop(place.top() if at >= 0 else grid.y() - line - 4)
            paint.text(painter, place, words, "text", paint.RIGHT, size)
        for at, name in enumerate(columns):
            place = QRectF(grid.x() + at * wide, area.y() + _AXIS, wide, 0)
            place.setBottom(grid.y() - 4)
            if widest <= wide:
                paint.text(painter, place, name, size=size)
            else:
                write_upwards(painter, place, name, size=size, align=paint.LEFT)
        painter.setPen(paint.pen("card"))
        downs = (grid.y() + at * tall for at in range(len(rows)))
        painter.drawLines([QLineF(grid.x(), y, grid.right(), y) for y in downs])
        alongs = (grid.x() + at * wide for at in range(len(columns)))
        painter.drawLines([QLineF(x, grid.y(), x, grid.bottom()) for x in alongs])
        for (row, column), cell in cells.items():
            place = QRectF(grid.x() + column * wide, grid.y() + row * tall, wide, tall)
            place.adjust(0.5, 0.5, -0.5, -0.5)
            painter.fillRect(place, theme.colour(cell.colour, cell.strength))
            ink = QColor("white") if cell.strength > 0.7 and cell.colour == "fill" else "text"
            paint.text(painter, place, cell.text, ink, size=size, bold=cell.marked)
            if cell.marked:
                paint.outline(painter, place.adjusted(1, 1, -1, -1), "text")

    return Body(
        draw,
        lambda width: top(width) + len(rows) * line,
        left + right + len(columns) * least,
        lambda width: top(width) + len(rows) * min(pitch(width), 40),
    )


def paragraphs(texts: Sequence[str], formulas: Sequence[str] = ()) -> Body:
    """The formulas come first, one a line."""
    heights = [48 if "\\frac" in source else 30 for source in formulas]

    def height(width: float) -> float:
        return sum(heights) + sum(height_of(text, width, 13) + 7 for text in texts)

    def draw(painter: QPainter, area: QRectF) -> None:
        top = area.y()
        for source, tall in zip(formulas, heights, strict=True):
            place = QRectF(area.x(), top, area.width(), tall)
            draw_formula(painter, place, source, size=17, left=True)
            top += tall
        for text in texts:
            top = write(painter, QRectF(area.x(), top + 4, area.width(), 0), text, size=13) + 3

    widest = max((formula_width(source, 17) for source in formulas), default=240)
    return Body(draw, height, widest, most_zoom=1.3)
