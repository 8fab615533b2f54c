"""A whole map of images, as dots or, if they are few, as pictures."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linviz.learn.base.arrays import Floats
from linviz.render.scatter import spaced
from linviz.ui.figures.figure import Body, stretching
from linviz.ui.figures.pictures import MOST_IMAGES, draw_picture
from linviz.ui.widgets import paint
from linviz.ui.widgets.point_map import Marks

_SIDE = 30


def scatter(points: Floats, marks: Marks) -> Body:
    low, high = points.min(axis=0), points.max(axis=0)
    pictured = len(points) <= MOST_IMAGES

    def draw(painter: QPainter, area: QRectF) -> None:
        room = np.array([area.width(), area.height()]) - (_SIDE if pictured else 8)
        scale = (room / np.maximum(high - low, 1e-6)).min()
        places = (points - (low + high) / 2) * scale + (area.center().x(), area.center().y())
        _draw_dots(painter, places, marks, np.clip(0.3 * room.min() / len(places) ** 0.5, 0.7, 3))
        for at in spaced(places, _SIDE + 1).tolist() if pictured else ():
            frame = QRectF(places[at, 0] - _SIDE / 2, places[at, 1] - _SIDE / 2, _SIDE, _SIDE)
            painter.fillRect(frame, colour := QColor(int(marks.colours[at])))
            draw_picture(painter, frame.adjusted(2, 2, -2, -2), marks.picture(at))
            if marks.crossed[at]:
                painter.fillRect(badge := QRectF(frame.x(), frame.y(), 11, 11), colour)
                paint.text(painter, badge, "✗", "card", size=9)

    return stretching(draw, 0.75)


def _draw_dots(painter: QPainter, places: Floats, marks: Marks, radius: float) -> None:
    """In turns, so that no class hides another while the brush seldom changes."""
    painter.setPen(Qt.PenStyle.NoPen)
    for turn in np.array_split(np.flatnonzero(~marks.crossed), 10):
        for colour in np.unique(marks.colours[turn]).tolist():
            painter.setBrush(QColor(colour))
            for x, y in places[turn[marks.colours[turn] == colour]].tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)
    for colour in np.unique(marks.colours[marks.crossed]).tolist():
        painter.setPen(paint.pen(QColor(colour), radius / 2))
        for x, y in places[marks.crossed & (marks.colours == colour)].tolist():
            painter.drawLines(
                [QLineF(x - radius, y - up, x + radius, y + up) for up in (radius, -radius)]
            )
