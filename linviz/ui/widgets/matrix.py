"""A table of coloured numbers with row and column headings."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.accessible import expose_message
from linviz.ui.widgets.controls import described, set_role
from linviz.ui.widgets.matrix_model import Index, MatrixCell, MatrixModel
from linviz.ui.widgets.overrides import guarded

CHOOSING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
_BY_TAB = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason


@guarded
class _Header(QHeaderView):
    """Shrinks a long heading before it cuts it short, which Qt's own header does not."""

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)

    def sizeHint(self) -> QSize:
        """`Matrix` fixes the size, so Qt need not measure a thousand headings."""
        return self.minimumSize()

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        words = self.model().headerData(section, self.orientation())
        if self.orientation() == Qt.Orientation.Horizontal:
            paint.text(painter, QRectF(area), words, size=12)
        else:
            paint.text(painter, QRectF(area.adjusted(0, 0, -6, 0)), words, "text", paint.RIGHT, 12)


def paint_cell(painter: QPainter, area: QRectF, cell: MatrixCell) -> None:
    inner = area.adjusted(1, 1, -1, -1)
    paint.box(painter, inner, "well", 3)
    if cell.strength:
        paint.box(painter, inner, theme.colour(cell.colour, cell.strength), 3)
    ink = QColor("white") if cell.strength > 0.62 else "text"
    size = min(17, max(12, area.height() / theme.px(4)), 60 * area.height() / theme.px(100))
    paint.text(painter, inner, cell.text, ink, size=size, bold=cell.marked)
    if cell.marked:
        paint.outline(painter, inner.adjusted(1, 1, -1, -1), "text")


@guarded
class _CellDelegate(QStyledItemDelegate):
    def __init__(self, matrix: "Matrix") -> None:
        super().__init__(matrix)
        self._matrix = matrix

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area = QRectF(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_cell(painter, area, self._matrix.cells.cell(index.row(), index.column()))
        if self._matrix.shows_cursor and option.state & QStyle.StateFlag.State_HasFocus:
            paint.outline(painter, area.adjusted(1, 1, -1, -1), "text")


@guarded
class Matrix(QTableView):
    """The cells share the room. Where that would make them too small to read, it scrolls."""

    chosen = Signal(int, int)
    """The row and the column of a cell, on a click or on Enter or Space."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.cells, self.message = MatrixModel(self), ""
        self.shows_cursor = False
        """Only for the keyboard. After a click, the cursor would pass for a marked cell."""
        set_role(described(self, name, tip), "matrix")
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical))
        self.setModel(self.cells)
        self.setItemDelegate(_CellDelegate(self))
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._choose)

    def show_cells(
        self, rows: Sequence[str], columns: Sequence[str], cell: Callable[[int, int], MatrixCell]
    ) -> None:
        """`rows` and `columns` are the headings. `cell` is called only for the cells in view."""
        self.cells.replace(rows, columns, cell)
        self._refresh("")

    def show_message(self, message: str) -> None:
        """Empties the table, and says why."""
        self.cells.replace((), (), lambda row, column: MatrixCell(""))
        self._refresh(message)

    def _refresh(self, message: str) -> None:
        self.message = message
        expose_message(self, message)
        self._fit()
        self.viewport().update()

    def _choose(self, index: Index) -> None:
        if index.isValid():
            self.chosen.emit(index.row(), index.column())

    def _fit(self) -> None:
        rows, columns = len(self.cells.rows), len(self.cells.columns)
        left, top = (paint.heading_width(self.cells.rows), theme.px(20)) if rows else (0, 0)
        self.verticalHeader().setFixedWidth(left)
        self.horizontalHeader().setFixedHeight(top)
        if not rows or not columns:
            return
        room, bar = self.size() - QSize(left, top), theme.px(10)
        least_width, least_height = theme.px(42), theme.px(22)
        tall, wide = rows * least_height > room.height(), columns * least_width > room.width()
        width = max((room.width() - bar * tall) // columns, least_width)
        height = max(min((room.height() - bar * wide) // rows, int(1.2 * width)), least_height)
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(height)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, theme.px(82))

    def event(self, event: QEvent) -> bool:
        # `resizeEvent` reports the viewport's size, which depends on what `_fit` decides.
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.message:
            with paint.painter_for(self.viewport()) as painter:
                paint.paragraph(painter, QRectF(self.viewport().rect()), self.message)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.shows_cursor |= event.reason() in _BY_TAB
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.shows_cursor = False
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.shows_cursor = True
        self.viewport().update(self.visualRect(self.currentIndex()))
        if event.key() in CHOOSING_KEYS:
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)
