"""Lines on axes, drawn as plain shapes so that they stay vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from linviz.ui.figures.figure import Body, NoFigureError, stretching
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.words import width_of, write_upwards
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.card import Card
from linviz.ui.widgets.lines import Line, PlotContent, Ticks

if TYPE_CHECKING:  # pyqtgraph takes a while to load.
    from linviz.ui.widgets.plot import Plot

_TITLE = 18


def _label_width(ticks: Ticks) -> float:
    return max((width_of(words, 11) for _, words in ticks), default=0) + 5


@dataclass
class Chart(PlotContent):
    y_title: str = ""
    right_title: str = ""

    @property
    def body(self) -> Body:
        return stretching(self._draw)

    @property
    def key(self) -> list[Swatch]:
        named = (line for line in self.lines if line.name)
        return [Swatch(n.name, n.colour, "dashes" if n.dashed else "line") for n in named]

    def _draw(self, painter: QPainter, area: QRectF) -> None:
        right = _TITLE + _label_width(self.right) if self.right else 16
        frame = area.adjusted(_TITLE + _label_width(self.y), 7, -right, -17 - _TITLE)
        self._draw_axes(painter, area, frame)
        painter.save()
        painter.setClipRect(frame.adjusted(-5, -5, 5, 5))
        for line in self.lines:
            self._draw_line(painter, frame, line)
        painter.restore()
        for value, words in self.levels:
            y = _down(frame, self.y, value)
            painter.setPen(paint.pen("muted", dashed=True))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            place = QRectF(frame.x(), y - 15 * (y > frame.y() + 12), frame.width() - 2, 15)
            paint.text(painter, place, words, "muted", paint.RIGHT, 11)

    def _across(self, frame: QRectF, value: float) -> float:
        low, high = self.span
        return frame.x() + frame.width() * (value - low) / (high - low)

    def _draw_axes(self, painter: QPainter, area: QRectF, frame: QRectF) -> None:
        for value, words in (tick for tick in self.y if tick[1]):
            y = _down(frame, self.y, value)
            painter.setPen(paint.pen("line", 0.7))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            place = QRectF(area.x(), y - 8, frame.x() - area.x() - 5, 16)
            paint.text(painter, place, words.replace("-", "−"), "muted", paint.RIGHT, 11)
        for value, words in self.right:
            place = QRectF(frame.right() + 5, _down(frame, self.right, value) - 8, 200, 16)
            paint.text(painter, place, words, "muted", paint.LEFT, 11)
        painter.setPen(paint.pen("faint"))
        painter.drawLine(QLineF(frame.bottomLeft(), frame.bottomRight()))
        for value, words in (tick for tick in self.x if tick[1]):
            x = self._across(frame, value)
            painter.setPen(paint.pen("faint"))
            painter.drawLine(QLineF(x, frame.bottom(), x, frame.bottom() + 3))
            place = QRectF(x - 50, frame.bottom() + 3, 100, 15)
            paint.text(painter, place, words.replace("-", "−"), "muted", size=11)
        below = QRectF(frame.x(), area.bottom() - _TITLE, frame.width(), _TITLE)
        paint.text(painter, below, self.x_title, size=12)
        for left, title in ((area.x(), self.y_title), (area.right() - 15, self.right_title)):
            write_upwards(painter, QRectF(left, area.y(), 15, frame.height() + 14), title)

    def _draw_line(self, painter: QPainter, frame: QRectF, line: Line) -> None:
        places = np.column_stack([line.x, line.y]).astype(float)
        points = [
            # A diverged loss would overflow the numbers of a PDF.
            QPointF(self._across(frame, x), min(max(_down(frame, self.y, y), -1e4), 1e4))
            for x, y in places[np.isfinite(places).all(axis=1)].tolist()
        ]
        if line.width and len(points) > 1:
            pen = paint.pen(line.colour, 0.85 * line.width, line.dashed)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            (painter.drawLines if line.pairs else painter.drawPolyline)(points)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(line.colour))
        for point in points if line.dots else ():
            painter.drawEllipse(point, line.dots / 2, line.dots / 2)


def chart_of(pane: Card, plot: "Plot", y_title: str) -> Chart:
    """What the pane draws in its plot."""
    plot.record(chart := Chart(y_title=y_title), pane.refresh)
    if chart.message or not chart.lines:
        raise NoFigureError(pane.title, chart.message)
    return chart


def _down(frame: QRectF, ticks: Ticks, value: float) -> float:
    low, high = ticks[0][0], ticks[-1][0]
    return frame.bottom() - frame.height() * (value - low) / (high - low)
