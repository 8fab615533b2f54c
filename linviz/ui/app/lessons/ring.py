"""The outline round the control that a scene is about."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.ui.widgets import paint
from linviz.ui.widgets.overrides import guarded


@guarded
class Ring(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self._timer = QTimer(self, interval=120)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def point_at(self, target: QWidget | None) -> None:
        """It follows the control when the layout changes."""
        self.target = target
        self._timer.start() if target else self._timer.stop()
        self._follow()

    def _follow(self) -> None:
        target, parent = self.target, self.parentWidget()
        self.setVisible(bool(target and target.isVisible()))
        if target and parent:
            area = QRect(target.mapTo(parent, QPoint()), target.size()).adjusted(-5, -5, 5, 5)
            if area != self.geometry():
                self.setGeometry(area)
                self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_for(self) as painter:
            paint.outline(painter, QRectF(self.rect()).adjusted(2, 2, -2, -2), "second", 3)
