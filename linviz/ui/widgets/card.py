"""The frame of a pane: a title, a few tools, and buttons to enlarge and export it."""

from PySide6.QtCore import QBuffer, QEvent, Qt, QTimer, Signal, SignalInstance
from PySide6.QtGui import QImage, QPainter, QShowEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QSizePolicy, QWidget

from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Caption, icon_button, label, set_role
from linviz.ui.widgets.layouts import Flow, Part, column, row
from linviz.ui.widgets.overrides import guarded

_SLIDE = 1920, 1080
_REFLOWS = QEvent.Type.Resize, QEvent.Type.LayoutRequest
_NO_BACKGROUND = QWidget.RenderFlag.DrawChildren
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


@guarded
class Card(QFrame):
    """A subclass calls `build` and `watch`, and draws the state in `refresh`."""

    enlarge_wanted = Signal(object)
    export_wanted = Signal(object)
    reordered = Signal()
    """The card has made new controls, so the Tab order must be set again."""
    is_plot = False
    """Whether it can be exported as SVG."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self._stale = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.settle)
        set_role(self, "card").setAccessibleName(title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumWidth(150)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.subtitle = Caption()
        self.export_button = icon_button(
            "export",
            f"Export {title}",
            "Copy this pane, or save it as a picture.",
            lambda: self.export_wanted.emit(self),
        )
        self.enlarge_button = icon_button(
            "enlarge",
            f"Enlarge {title}",
            "Fill the window with this pane, or put it back.",
            lambda: self.enlarge_wanted.emit(self),
        )

    def build(self, tools: list[QWidget], *body: Part) -> None:
        heading = Flow(label(self.title, "title"), self.subtitle, *tools)
        corner = row(self.export_button, self.enlarge_button, gap=0)
        layout = column(row((heading, 1), corner, gap=4), *body)
        layout.setContentsMargins(11, 7, 9, 8)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)

    def watch(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        """Any number of changes lead to one refresh, and to none while the pane is hidden."""
        self._stale = True
        if self.isVisible() and not self._timer.isActive():
            self._timer.start(self.delay())

    def delay(self) -> int:
        """Milliseconds for which a refresh may wait."""
        return 0

    def settle(self) -> None:
        """Does a pending refresh now."""
        if self._stale:
            self._stale = False
            self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.settle()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.StyleChange:
            self.invalidate()
        elif event.type() in _REFLOWS and (layout := self.layout()):
            # Rows wrap, so the minimum height depends on the width.
            self.setMinimumHeight(layout.totalMinimumHeightForWidth(self.width()))
        return super().event(event)

    def as_image(self) -> QImage:
        """Paints the card again at the resolution of a slide, so that it stays sharp."""
        zoom = max(2.0, min(_SLIDE[0] / self.width(), _SLIDE[1] / self.height()))
        image = QImage(self.size() * zoom, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(zoom)
        image.fill(theme.colour("card"))
        self._draw(QPainter(image))
        image.setDevicePixelRatio(1)
        return image

    def as_svg(self) -> bytes:
        buffer, svg = QBuffer(), QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(self.size())
        svg.setViewBox(self.rect())
        svg.setResolution(self.logicalDpiX())
        svg.setTitle(self.title)
        svg.setDescription("A plot from linviz")
        self._draw(QPainter(svg))
        # Name fallbacks, since few computers have the app's font installed.
        fonts = b'font-family="Inter, Helvetica, Arial, sans-serif"'
        return bytes(buffer.data().data()).replace(b'font-family="Inter"', fonts)

    def _draw(self, painter: QPainter) -> None:
        """Leaves out the buttons, which are of no use in a picture."""
        self.settle()
        with painter:
            painter.fillRect(self.rect(), theme.colour("card"))
            for part in self.findChildren(QWidget, options=_DIRECT):
                if part.isVisible() and not isinstance(part, QPushButton):
                    QWidget.render(part, painter, part.pos(), renderFlags=_NO_BACKGROUND)
