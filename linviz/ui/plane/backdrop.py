"""The regions, boundaries and margins behind the plane's points."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QPainter

from linviz.learn import plane
from linviz.learn.arrays import Bytes, Ints
from linviz.learn.contours import zero_crossings
from linviz.state.plane import PlaneState
from linviz.ui import theme
from linviz.ui.widgets import paint

_LINEAR_CELLS = 130**2
_KNN_WORK = 2_200_000
"""Distances for one picture of kNN's regions: few enough to follow a drag."""


class Backdrop:
    """Worked out for one state of the plane, and kept for as long as that lasts."""

    def __init__(self, state: PlaneState, size: QSize, unit: float) -> None:
        options, linear = state.options, state.options.method == "linear"
        cells = _LINEAR_CELLS if linear else min(260**2, _KNN_WORK // len(state.points))
        self._cell = cell = max(1.0, (size.width() * size.height() / cells) ** 0.5)
        across, down = (np.arange(0, side + cell, cell) for side in (size.width(), size.height()))
        xs, ys = (across - size.width() / 2) / unit, (size.height() / 2 - down) / unit
        self._lines: list[tuple[str, float, list[QLineF]]] = []
        if linear:
            lead = plane.leads(state.model, xs, ys, options.terms)
            winners = plane.regions(lead)
            for label, own in enumerate(lead):
                for level, colour, width in ((1, f"series{label}", 1), (0, "muted", 2)):
                    ends = zero_crossings(own - level, across, down).reshape(-1, 4).tolist()
                    self._lines.append((colour, width, [QLineF(*each) for each in ends]))
        else:
            near = plane.neighbours_across(state.points, xs, ys, options.k, options.metric)
            winners = plane.knn_regions(state.labels[near], options.classes)
        self._image = paint.to_image(_colours(winners))

    def draw(self, painter: QPainter) -> None:
        cell, image = self._cell, self._image
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            QRectF(-cell / 2, -cell / 2, cell * image.width(), cell * image.height()), image
        )
        for colour, width, lines in self._lines:
            if lines:
                painter.setPen(paint.pen(colour, width))
                painter.drawLines(lines)


def _colours(winners: Ints) -> Bytes:
    """A pale shade of each class's colour, and grey hatching for ties."""
    names = ["card", "faint", *(f"series{at}" for at in range(theme.SERIES))]
    ground, *inks = np.array([(c.red(), c.green(), c.blue()) for c in map(theme.colour, names)])
    shades = np.vstack([ground, (ground + inks[0]) / 2, 0.8 * ground + 0.2 * np.array(inks[1:])])
    hatching = np.add.outer(*map(np.arange, winners.shape)) % 3 == 0
    return shades.astype(np.uint8)[np.where(winners == plane.TIE, hatching, winners + 2)]
