"""The regions, boundaries and margins behind the plane's points."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.render.contours import leading_area, zero_crossings
from linviz.state.plane import TIE, PlaneState
from linviz.ui.widgets import paint, theme

_CURVED_CELLS = 80**2
_KNN_DISTANCES = 700_000
"""How many distances one picture of kNN's regions may cost: few enough to follow a drag."""
_AT_REST = 8
"""How many times as many samples a picture gets when nothing is moving."""
_Hint = QPainter.RenderHint


class Backdrop:
    """The picture for one state of the plane. The canvas keeps it until that state changes."""

    def __init__(self, state: PlaneState, size: QSize, unit: float, moving: bool) -> None:
        self._size, self._unit, options = size, unit, state.options
        self._areas: list[tuple[int, list[QPointF]]] = []
        self._lines: list[tuple[int, int, list[QLineF]]] = []
        """(class, lead, lines): where the class leads by 0, its boundary, or by 1, its margin."""
        detail = 1 if moving else _AT_REST
        if options.method == "knn":
            self._sample(detail * min(130**2, _KNN_DISTANCES // len(state.points)))
            winners = state.knn_regions(*self._grid())
        elif options.terms == "plain":
            self._sample(_AT_REST * _CURVED_CELLS)
            self._trace_straight(state)
            # Hatching lies under the areas. It shows where two classes have the same W and b.
            rows = state.table.tolist()
            tied = len(set(map(tuple, rows))) < len(rows)
            winners = np.full((len(self._down), len(self._across) * tied), TIE)
        else:
            self._sample(detail * _CURVED_CELLS)
            winners, leads = state.model_regions(*self._grid())
            self._trace_curved(leads)
        self._image = paint.to_image(_colours(winners)) if winners.size else None

    def _sample(self, cells: int) -> None:
        sides = self._size.width(), self._size.height()
        self._cell = cell = max(1.0, (sides[0] * sides[1] / cells) ** 0.5)
        self._across, self._down = (np.arange(0, side + cell, cell) for side in sides)

    def _grid(self) -> tuple[Floats, Floats]:
        width, height = self._size.width(), self._size.height()
        return (self._across - width / 2) / self._unit, (height / 2 - self._down) / self._unit

    def _trace_straight(self, state: PlaneState) -> None:
        half = np.array([self._size.width(), self._size.height()]) / 2
        # Beyond the view, so that the outline's own edges are not seen.
        outline = (half + 4) / self._unit * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        for label in range(state.options.classes):
            for level in (1, 0):
                area = leading_area(state.table, label, level, outline)
                corners = [QPointF(*c) for c in (half + area * (self._unit, -self._unit)).tolist()]
                edges = [QLineF(corners[at - 1], corner) for at, corner in enumerate(corners)]
                self._lines.append((label, level, edges))
            if corners:
                self._areas.append((label, corners))

    def _trace_curved(self, lead: Floats) -> None:
        for label, own in enumerate(lead):
            for level in (1, 0):
                ends = zero_crossings(own - level, self._across, self._down).reshape(-1, 4)
                self._lines.append((label, level, [QLineF(*each) for each in ends.tolist()]))

    def draw(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(_Hint.Antialiasing, False)
        if image := self._image:
            cell = self._cell
            painter.setRenderHint(_Hint.SmoothPixmapTransform)
            area = QRectF(-cell / 2, -cell / 2, cell * image.width(), cell * image.height())
            painter.drawImage(area, image)
        painter.setPen(Qt.PenStyle.NoPen)
        shades = _shades().tolist()
        for label, corners in self._areas:
            painter.setBrush(QColor(*shades[2 + label]))
            painter.drawConvexPolygon(corners)
        painter.restore()
        for label, level, lines in self._lines:
            if lines:
                painter.setPen(paint.pen(f"series{label}") if level else paint.pen("muted", 2))
                painter.drawLines(lines)


def _shades() -> Bytes:
    """The two greys of hatching, then a pale shade of each class's colour."""
    names = ["card", "faint", *(f"series{at}" for at in range(theme.SERIES))]
    ground, *inks = np.array([(c.red(), c.green(), c.blue()) for c in map(theme.colour, names)])
    shades = np.vstack([ground, (ground + inks[0]) / 2, 0.8 * ground + 0.2 * np.array(inks[1:])])
    return shades.astype(np.uint8)


def _colours(winners: Ints) -> Bytes:
    hatching = np.add.outer(*map(np.arange, winners.shape)) % 3 == 0
    return _shades().take(np.where(winners == TIE, hatching, winners + 2), axis=0)
