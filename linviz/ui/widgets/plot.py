"""A pyqtgraph plot in the app's colours, with fixed axes and values on hover."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

# After PySide6, or pyqtgraph would prefer a PyQt that happens to be installed.
import pyqtgraph as pg  # isort: skip

from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.accessible import expose_message
from linviz.ui.widgets.controls import described, label
from linviz.ui.widgets.keys import Legend
from linviz.ui.widgets.lines import Line, PlotContent, Ticks
from linviz.ui.widgets.overrides import guarded

_FIGURE_TICKS = 6


@guarded
class Plot(pg.PlotWidget):
    room_changed = Signal()
    """`tick_count` has a new answer, so the axes need new ticks."""
    _last_tick_count = 0
    _chart: PlotContent | None = None
    """While there is one, it takes the axes and the lines, and the screen stays as it is."""

    def __init__(self, name: str, tip: str, legend: Legend | None = None) -> None:
        super().__init__(enableMenu=False)
        described(self, name, tip)
        self.legend = legend or Legend()
        self.lines: Sequence[Line] = ()
        self.message = ""
        self.explain: Callable[[float], str] = lambda x: ""
        """Gives the hover text for a position on the x axis."""
        self.readout = label(role="hover")
        self.readout.setParent(self)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self._curves: list[pg.PlotDataItem] = []
        self._styles: list[object] = []
        self._axes: object = None
        self._levels: Sequence[tuple[float, str]] = ()
        self._marker: float | None = None
        self._pointer: float | None = None
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.disableAutoRange()
        self.plotItem.layout.setContentsMargins(0, 8, 4, 0)
        self.plotItem.getAxis("right").unlinkFromView()
        self._drop_axes()
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # The grid is part of the background.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, theme.px(64))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def record(self, chart: PlotContent, draw: Callable[[], None]) -> None:
        """Puts what `draw` shows into `chart`, with ticks that do not depend on the window."""
        self._chart = chart
        try:
            draw()
        finally:
            self._chart = None

    def tick_count(self) -> int:
        if self._chart:
            return _FIGURE_TICKS
        return max(3, min(8, self.height() // theme.px(36)))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._last_tick_count != self.tick_count():
            self._last_tick_count = self.tick_count()
            self.room_changed.emit()

    def show_axes(
        self, span: tuple[float, float], x: Ticks, y: Ticks, title: str, right: Ticks | None = None
    ) -> None:
        """The y axes run from their first tick to their last."""
        if chart := self._chart:
            chart.span, chart.x, chart.y, chart.right, chart.x_title = (
                span,
                x,
                y,
                right or [],
                title,
            )
            return
        wanted = span, x, y, title, right, theme.colour("card"), theme.px(100)
        if wanted == self._axes:
            return
        self._axes, self._title, self._grid = wanted, title, [value for value, words in y if words]
        self.setBackground(theme.colour("card"))
        self.plotItem.setRange(xRange=span, yRange=(y[0][0], y[-1][0]), padding=0)
        for side, ticks in (("bottom", x), ("left", y), ("right", right or [])):
            self.plotItem.showAxis(side, side != "right" or bool(right))
            axis = self.plotItem.getAxis(side)
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(theme.colour("card", 0))
            axis.setTextPen(theme.colour("muted"))
            axis.setStyle(tickFont=theme.font(11), tickLength=0, hideOverlappingLabels=False)
            axis.setTicks([ticks])
            if side == "bottom":
                axis.setHeight(theme.px(30 if title else 18))
            elif ticks:
                axis.setWidth(theme.px(10 + 7.5 * max(len(words) for _, words in ticks)))
        if right:
            self.plotItem.getAxis("right").setRange(right[0][0], right[-1][0])
        self.plotItem.layout.setContentsMargins(0, 8, 0 if right else theme.px(16), 0)

    def show_message(self, message: str) -> None:
        """In the place of the axes and the lines."""
        if not self._chart:
            self._drop_axes()
        self.show_lines([], message=message)

    def _drop_axes(self) -> None:
        self._axes = None
        self.setBackground(theme.colour("card"))
        for side in ("bottom", "left", "right"):
            self.plotItem.hideAxis(side)

    def show_lines(
        self,
        lines: Sequence[Line],
        levels: Sequence[tuple[float, str]] = (),
        marker: float | None = None,
        message: str = "",
    ) -> None:
        """`levels` are labelled reference lines, and `marker` is a cursor along the x axis."""
        if chart := self._chart:
            chart.lines, chart.levels, chart.message = lines, levels, message
            return
        self.lines, self._levels, self._marker, self.message = lines, levels, marker, message
        expose_message(self, message)
        while len(self._curves) < len(lines):
            self._curves.append(self.plotItem.plot())
            self._styles.append(None)
        for at, curve in enumerate(self._curves):
            curve.setVisible(at < len(lines))
            if at < len(lines):
                self._draw(at, lines[at])
        self.legend.show_entries([(n.name, n.colour, n.dashed) for n in lines if n.name])
        self._hover(self._pointer)

    def _draw(self, at: int, line: Line) -> None:
        colour = theme.colour(line.colour)
        style, options = (colour, line.width, line.dashed, line.dots, line.pairs), {}
        if style != self._styles[at]:
            self._styles[at] = style
            dashes = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
            options = {
                "pen": pg.mkPen(colour, width=line.width, style=dashes) if line.width else None,
                "antialias": line.width > 1 or bool(line.dots),
                "connect": "pairs" if line.pairs else "all",
                "symbol": "o" if line.dots else None,
                "symbolSize": line.dots,
                "symbolPen": None,
                "symbolBrush": colour,
            }
            self._curves[at].curve.setSegmentedLineMode("off" if line.dashed else "on")
        self._curves[at].setData(np.asarray(line.x, float), np.asarray(line.y, float), **options)

    def _to_scene(self, x: float, y: float) -> QPointF:
        return self.plotItem.vb.mapViewToScene(QPointF(x, y))

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        super().drawBackground(painter, exposed)
        # pyqtgraph's pen widths are in device pixels, so scale them for high-DPI screens.
        ratio = painter.deviceTransform().m11() * theme.px(100) / 100
        for curve, line in zip(self._curves, self.lines, strict=False):
            if line.width and (pen := curve.curve.opts["pen"]):
                pen.setWidthF(line.width * ratio if line.width > 1 else int(max(1, ratio)))
        if self._axes is None:
            return
        frame = self.plotItem.vb.sceneBoundingRect()
        painter.setPen(paint.pen(theme.colour("line", 0.6)))
        for value in self._grid:
            y = round(self._to_scene(0, value).y())
            painter.drawLine(QPointF(frame.left(), y), QPointF(frame.right(), y))
        below = QRectF(frame.x(), frame.bottom() + theme.px(16), frame.width(), theme.px(14))
        paint.text(painter, below, self._title, "muted", size=11)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        frame = self.plotItem.vb.sceneBoundingRect()
        for value, words in self._levels:
            y = round(self._to_scene(0, value).y())
            painter.setPen(paint.pen("muted", dashed=True))
            painter.drawLine(QPointF(frame.left(), y), QPointF(frame.right(), y))
            top = y + 1 if y < theme.px(15) else y - theme.px(15)
            needed = QFontMetrics(theme.font(11)).horizontalAdvance(words) + 6
            width = min(needed, frame.width())
            area = QRectF(frame.right() - width, top, width, theme.px(14))
            paint.box(painter, area, theme.colour("card", 0.8))  # A curve may pass behind it.
            paint.text(painter, area, words, "muted", size=11)
        for x, colour in ((self._marker, "text"), (self._pointer, "faint")):
            if x is not None:
                across = self._to_scene(x, 0).x()
                painter.setPen(paint.pen(colour))
                painter.drawLine(QPointF(across, frame.top()), QPointF(across, frame.bottom()))
        paint.paragraph(painter, frame, self.message)

    def _hover(self, x: float | None) -> None:
        low, high = self.plotItem.vb.viewRange()[0]
        words = "" if x is None else self.explain(min(max(x, low), high))
        self._pointer = min(max(x, low), high) if words and x is not None else None
        self.readout.setVisible(bool(words))
        if self._pointer is not None:
            self.readout.setText(words)
            self.readout.adjustSize()
            across = int(self._to_scene(self._pointer, 0).x())
            left = across + 10 if across < self.width() / 2 else across - self.readout.width() - 10
            self.readout.move(max(0, left), 2)
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.plotItem.vb.mapSceneToView(event.position()).x())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def focusOutEvent(self, event: QEvent) -> None:
        self._hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        low, high = self.plotItem.vb.viewRange()[0]
        direction = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if direction:
            start = low if self._pointer is None else self._pointer
            self._hover(start + direction * (high - low) / 40)
        else:
            event.ignore()
