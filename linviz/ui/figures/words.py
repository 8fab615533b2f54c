"""Measuring and wrapping a figure's text. Use it only inside `theme.for_figure`."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTextLayout, QTextOption

from linviz.ui.widgets import paint, theme

LEADING = 1.3


@lru_cache(maxsize=8192)
def width_of(words: str, size: float = 12, bold: bool = False) -> float:
    return QFontMetricsF(theme.font(size, bold)).horizontalAdvance(words) + 2


def wrapped(words: str, width: float, size: float = 12, bold: bool = False) -> list[str]:
    """The lines of a text. A word that is longer than a line is broken, never cut."""
    if words.isprintable() and width_of(words, size, bold) <= width:
        return [words] * bool(words)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    lines = []
    for paragraph in words.splitlines():
        layout = QTextLayout(paragraph, theme.font(size, bold))
        layout.setTextOption(option)
        layout.beginLayout()
        units = paragraph.encode("utf-16-le", "surrogatepass")  # Qt counts in UTF-16.
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width - 1)
            own = units[2 * line.textStart() :][: 2 * line.textLength()]
            lines.append(own.decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
    return lines


def height_of(words: str, width: float, size: float = 12, bold: bool = False) -> float:
    return LEADING * size * len(wrapped(words, width, size, bold))


def write(
    painter: QPainter,
    area: QRectF,
    words: str,
    colour: str = "text",
    size: float = 12,
    bold: bool = False,
    align: Qt.AlignmentFlag = paint.LEFT,
) -> float:
    """Wrapped text from the top of the area down. Returns where it ends."""
    line = QRectF(area.x(), area.y(), area.width(), LEADING * size)
    for each in wrapped(words, area.width(), size, bold):
        paint.text(painter, line, each, colour, align, size, bold)
        line.translate(0, line.height())
    return line.y()


def write_upwards(
    painter: QPainter,
    area: QRectF,
    words: str,
    colour: str = "text",
    size: float = 12,
    align: Qt.AlignmentFlag = paint.CENTRE,
) -> None:
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    paint.text(painter, QRectF(0, 0, area.height(), area.width()), words, colour, align, size)
    painter.restore()
