"""Where the cells and the names of a confusion matrix go, so that all of it is in view."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFontMetrics

from linviz.ui.widgets import theme

LINE = 20
_SUMMARY, _LEAST_NAMED, _LEAST_NUMBERED = 58, 9.5, 14


@dataclass(frozen=True)
class MatrixLayout:
    """A row and a column for each class, and a last column that sums up each row."""

    classes: int
    grid: QRectF
    """The area of the classes' cells."""
    summary_width: float
    names_rows: bool
    names_columns: bool
    upright: bool
    """Whether the columns' names run upwards, because they are too wide for their cells."""

    @property
    def width(self) -> float:
        return self.grid.width() / self.classes

    @property
    def height(self) -> float:
        return self.grid.height() / self.classes

    @property
    def has_numbers(self) -> bool:
        return min(self.width, self.height) >= theme.px(_LEAST_NUMBERED)

    def cell(self, row: int, column: int) -> QRectF:
        top = self.grid.y() + row * self.height
        if column == self.classes:
            gap = theme.px(4)
            return QRectF(self.grid.right() + gap, top, self.summary_width - gap, self.height)
        return QRectF(self.grid.x() + column * self.width, top, self.width, self.height)

    def cell_at(self, place: QPointF) -> tuple[int, int] | None:
        if not self.grid.adjusted(0, 0, self.summary_width, 0).contains(place):
            return None
        inside = place - self.grid.topLeft()
        row, column = int(inside.y() / self.height), int(inside.x() / self.width)
        return min(row, self.classes - 1), min(column, self.classes)


def fit_matrix(names: Sequence[str], room: QSize) -> MatrixLayout:
    """Gives up the columns' names, and then the rows', when the cells get too small for them."""
    count, line, summary = len(names), theme.px(LINE), theme.px(_SUMMARY)
    widest = max(map(QFontMetrics(theme.font(12)).horizontalAdvance, names)) + theme.px(10)
    left = min(widest, 0.27 * room.width())

    def layout(left: float, top: float, rows: bool, columns: bool, upright: bool) -> MatrixLayout:
        width = max(1, room.width() - left - summary - 1)
        height = max(1, min(room.height() - top - 1, 1.2 * width))
        width = min(width, 2 * height)
        return MatrixLayout(
            count, QRectF(left, top, width, height), summary, rows, columns, upright
        )

    level = layout(left, line, True, True, False)
    if level.width >= 0.75 * widest and level.height >= theme.px(_LEAST_NAMED):
        return level
    for named in (
        layout(left, max(line, min(widest, 0.22 * room.height())), True, True, True),
        layout(left, line, True, False, False),
    ):
        across = named.width if named.names_columns else named.height
        if min(named.height, across) >= theme.px(_LEAST_NAMED):
            return named
    return layout(line, line, False, False, False)
