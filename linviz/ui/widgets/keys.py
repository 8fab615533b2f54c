"""What the colours mean: a colour bar for pictures, and a legend for lines."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.learn.base.arrays import Bytes
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import tooltip
from linviz.ui.widgets.overrides import guarded


def _width(words: str) -> int:
    return QFontMetrics(theme.font(12)).horizontalAdvance(words) + 2


class _PaintedKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)


@guarded
class ColourKey(_PaintedKey):
    def __init__(self) -> None:
        super().__init__()
        self._ramp: Bytes | None = None
        self.ends = ("", "")

    def show_ramp(self, ramp: Bytes | None, ends: tuple[str, str], tip: str = "") -> None:
        """`ramp` is one row of colours, or several. `ends` labels its low and high end."""
        if ramp is not self._ramp or ends != self.ends:
            self._ramp, self.ends = ramp, ends
            self.setToolTip(tooltip(tip))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        ramp = theme.px(66) * (self._ramp is not None)
        return QSize(sum(map(_width, self.ends)) + ramp, theme.px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ramp is None:
            return
        whole, (low, high) = QRectF(self.rect()), self.ends
        with paint.painter_for(self) as painter:
            paint.text(painter, whole, low, "muted", paint.LEFT, 12)
            paint.text(painter, whole, high, "muted", paint.RIGHT, 12)
            strip = whole.adjusted(_width(low) + 3, 3, -_width(high) - 3, -3)
            painter.drawImage(strip, paint.to_image(self._ramp.reshape(-1, *self._ramp.shape[-2:])))


@guarded
class Legend(_PaintedKey):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str, str, bool]] = ()

    def show_entries(self, entries: Sequence[tuple[str, str, bool]]) -> None:
        """Each is a name, a colour, and whether its line is dashed."""
        if entries != self.entries:
            self.entries = entries
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        width = sum(_width(name) + theme.px(21) for name, _, _ in self.entries)
        return QSize(max(0, width - theme.px(6)), theme.px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        left, middle = 0, self.height() / 2
        with paint.painter_for(self) as painter:
            for name, colour, dashed in self.entries:
                pen = paint.pen(colour, 2)
                pen.setDashPattern([1, 2] if dashed else [])
                painter.setPen(pen)
                painter.drawLine(QLineF(left + 1, middle, left + theme.px(11), middle))
                area = QRectF(left + theme.px(15), 0, _width(name), self.height())
                paint.text(painter, area, name, "muted", paint.LEFT, 12)
                left += _width(name) + theme.px(21)
