"""A confusion matrix that always fits its room, whatever the number of classes."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView

from linviz.learn.base.arrays import Floats
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.matrix import Matrix, paint_cell
from linviz.ui.widgets.matrix_layout import LINE, MatrixLayout, fit_matrix
from linviz.ui.widgets.matrix_model import Index, MatrixCell
from linviz.ui.widgets.overrides import guarded

Place = tuple[int, int]
RIGHT_COLOUR, WRONG_COLOUR = "fill", "second"
_LEAST_DOT, _SHADES = 2.5, 8


@guarded
class ConfusionMatrix(Matrix):
    """It stays a table for the keyboard and for screen readers, but places its own cells.

    Qt's rows cannot be a fraction of a pixel high, which a thousand classes need.
    """

    pointed = Signal()
    """`pointed_at` has changed."""

    def __init__(self, name: str, tip: str) -> None:
        self.places: MatrixLayout | None = None
        self.pointed_at: Place | None = None
        """The cell under the mouse or the keyboard's cursor."""
        self.marked: Place | None = None
        self._shares: Floats = np.zeros((0, 0))
        self._dots: dict[tuple[float, str], list[QRectF]] = {}
        super().__init__(name, tip)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)

    def show_confusion(
        self, classes: Sequence[str], shares: Floats, cell: Callable[[int, int], MatrixCell]
    ) -> None:
        """`shares` are of each row. `cell` also gives a last column, the accuracy."""
        if tuple(classes) != self.cells.rows:
            self.pointed_at = None
        self._shares = np.nan_to_num(shares)
        self.show_cells(classes, [*classes, "accuracy"], cell)

    def _fit(self) -> None:
        names, self._dots = self.cells.rows, {}
        self.places = fit_matrix(names, self.size()) if names else None
        if self.places is None:
            self.pointed_at = None
        # Qt's own sections show nowhere. This keeps them from making the view scroll.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setDefaultSectionSize(1)

    def visualRect(self, index: Index) -> QRect:
        if self.places is None or not index.isValid():
            return QRect()
        return self.places.cell(index.row(), index.column()).toAlignedRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        places = self.places
        place = places.cell_at(QPointF(point) + QPointF(0.5, 0.5)) if places else None
        return self.cells.index(*self._snapped(*place)) if place else QModelIndex()

    def _snapped(self, row: int, column: int) -> Place:
        """Cells that are too small to aim at give way to the nearest one that holds images."""
        places = self.places
        assert places is not None
        reach = int(1.5 * _LEAST_DOT / min(places.width, places.height))
        if column == places.classes:
            return row, column
        top, left = max(0, row - reach), max(0, column - reach)
        near = np.argwhere(self._shares[top : row + reach + 1, left : column + reach + 1])
        filled = [(top + down, left + across) for down, across in near.tolist()]
        return min(
            filled, key=lambda at: abs(at[0] - row) + abs(at[1] - column), default=(row, column)
        )

    def scrollTo(self, index: Index, hint: QAbstractItemView.ScrollHint | None = None) -> None:
        """Every cell is in view already."""

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """Nothing moves."""

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self.shows_cursor:
            self._point(current)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(self.indexAt(event.position().toPoint()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(QModelIndex())
        return super().viewportEvent(event)

    def _point(self, index: Index) -> None:
        place = (index.row(), index.column()) if index.isValid() else None
        if place != self.pointed_at:
            self.pointed_at = place
            self.viewport().update()
            self.pointed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_for(self.viewport()) as painter:
            if (places := self.places) is None:
                paint.paragraph(painter, QRectF(self.viewport().rect()), self.message)
                return
            self._paint_names(painter, places)
            if places.has_numbers:
                for row, column in np.ndindex(places.classes, places.classes + 1):
                    paint_cell(painter, places.cell(row, column), self.cells.cell(row, column))
            else:
                self._paint_dots(painter, places)
            if self.shows_cursor and self.hasFocus() and (at := self.currentIndex()).isValid():
                self._paint_ring(painter, places, (at.row(), at.column()))

    def _paint_names(self, painter: QPainter, places: MatrixLayout) -> None:
        grid, line, gap = places.grid, theme.px(LINE), theme.px(6)
        row, column = self.pointed_at or self.marked or (-1, -1)
        size = min(12, 100 * places.height / theme.px(100))
        for at, name in enumerate(self.cells.rows if places.names_rows else ()):
            own = places.cell(at, at)
            area = QRectF(0, own.y(), grid.x() - gap, own.height())
            paint.text(painter, area, name, "accent" if at == row else "text", paint.RIGHT, size)
            tone = "accent" if at == column else "text"
            if places.upright:
                area = QRectF(own.x(), 0, own.width(), grid.y() - gap / 2)
                _upright_text(painter, area, name, tone, paint.LEFT, size)
            elif places.names_columns:
                paint.text(painter, QRectF(own.x(), 0, own.width(), line), name, tone, size=12)
        above = QRectF(grid.x(), grid.y() - line, grid.width(), line)
        if not places.names_columns:
            paint.text(painter, above, "predicted class, in the same order", "muted", size=12)
        if not places.names_rows:
            area = QRectF(0, grid.y(), line, grid.height())
            _upright_text(painter, area, "true class", "muted", paint.CENTRE, 12)
        summary = places.cell(0, places.classes)
        area = QRectF(summary.x(), above.y(), summary.width(), line)
        paint.text(painter, area, self.cells.columns[-1], size=12)

    def _paint_dots(self, painter: QPainter, places: MatrixLayout) -> None:
        """Shades in the place of numbers, and a bar for each accuracy."""
        last, grid = places.classes, places.grid
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for area in (grid, places.cell(0, last).united(places.cell(last - 1, last))):
            painter.fillRect(area, theme.colour("well"))
        if crossing := self.pointed_at or self.marked:
            own, band = _at_least(places.cell(*crossing), _LEAST_DOT), theme.colour("faint", 0.35)
            painter.fillRect(QRectF(grid.x(), own.y(), grid.width(), own.height()), band)
            if crossing[1] < last:
                painter.fillRect(QRectF(own.x(), grid.y(), own.width(), grid.height()), band)
        self._dots = self._dots or self._make_dots(places)
        painter.setPen(Qt.PenStyle.NoPen)
        for (strength, colour), areas in sorted(self._dots.items()):
            painter.setBrush(theme.colour(colour, strength))
            painter.drawRects(areas)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.marked:
            self._paint_ring(painter, places, self.marked)

    def _make_dots(self, places: MatrixLayout) -> dict[tuple[float, str], list[QRectF]]:
        """The areas by their shade. The palest shade still shows a single image."""
        dots, shares = defaultdict(list), self._shares
        steps = np.ceil(_SHADES * shares / (shares.max() or 1))
        for row, column in np.argwhere(shares).tolist():
            strength = 0.2 + 0.8 * float(steps[row, column]) / _SHADES
            colour = RIGHT_COLOUR if row == column else WRONG_COLOUR
            dots[strength, colour].append(_at_least(places.cell(row, column), _LEAST_DOT))
        for row in np.flatnonzero(shares.diagonal()).tolist():
            bar = _at_least(places.cell(row, places.classes), 1)
            bar.setWidth(max(1, bar.width() * shares[row, row]))
            dots[0.7, RIGHT_COLOUR].append(bar)
        return dots

    def _paint_ring(self, painter: QPainter, places: MatrixLayout, place: Place) -> None:
        area = _at_least(places.cell(*place).adjusted(1, 1, -1, -1), theme.px(11))
        paint.outline(painter, area, "text")


def _at_least(area: QRectF, side: float) -> QRectF:
    grown = QRectF(0, 0, max(side, area.width()), max(side, area.height()))
    grown.moveCenter(area.center())
    return grown


def _upright_text(
    painter: QPainter, area: QRectF, words: str, colour: str, align: Qt.AlignmentFlag, size: float
) -> None:
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    paint.text(painter, QRectF(0, 0, area.height(), area.width()), words, colour, align, size)
    painter.restore()
