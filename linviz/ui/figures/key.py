"""A figure's key: what its lines, marks and colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from linviz.learn.base.arrays import Bytes
from linviz.ui.figures.words import width_of
from linviz.ui.widgets import paint

_SIZE, _LINE, _GAP = 11, 17, 12
_SAMPLE, _RAMP = 20, 70


@dataclass(frozen=True)
class Swatch:
    name: str
    colour: str | QColor
    mark: str = "box"
    """"box", "line", "dashes", or a sign such as ✓."""

    @property
    def width(self) -> float:
        return _SAMPLE + width_of(self.name, _SIZE)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        left, middle = area.x(), area.center().y()
        if self.mark == "box":
            paint.box(painter, QRectF(left + 5, middle - 5, 10, 10), self.colour, 2)
        elif self.mark in ("line", "dashes"):
            pen = paint.pen(self.colour, 2)
            if self.mark == "dashes":
                pen.setDashPattern([1, 2])
            painter.setPen(pen)
            painter.drawLine(QLineF(left + 1, middle, left + _SAMPLE - 5, middle))
        else:
            paint.text(painter, QRectF(left, area.y(), _SAMPLE, _LINE), self.mark, self.colour)
        paint.text(painter, area.adjusted(_SAMPLE, 0, 0, 0), self.name, "text", paint.LEFT, _SIZE)


@dataclass(frozen=True, eq=False)
class Ramp:
    colours: Bytes
    """One row of colours, or several."""
    ends: tuple[str, str]

    @property
    def width(self) -> float:
        return _RAMP + sum(width_of(end, _SIZE) for end in self.ends)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        low, high = self.ends
        paint.text(painter, area, low, "text", paint.LEFT, _SIZE)
        paint.text(painter, area, high, "text", paint.RIGHT, _SIZE)
        strip = QRectF(area.x() + width_of(low, _SIZE) + 3, area.y() + 3, _RAMP - 6, _LINE - 6)
        painter.drawImage(strip, paint.to_image(self.colours.reshape(-1, *self.colours.shape[-2:])))


Entry = Swatch | Ramp


def place_key(key: Sequence[Entry], width: float) -> list[QRectF]:
    """Each entry's area: left to right, and on to the next line."""
    areas, left, top = [], 0.0, 0.0
    for entry in key:
        needed = min(entry.width, width)
        if left + needed > width:
            left, top = 0, top + _LINE
        areas.append(QRectF(left, top, needed, _LINE))
        left += needed + _GAP
    return areas
