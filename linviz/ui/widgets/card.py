"""The frame of a pane: a title, a few tools, and buttons to enlarge and export it."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Caption, icon_button, label, set_role
from linviz.ui.widgets.layouts import Flow, Part, column, row
from linviz.ui.widgets.overrides import guarded

_REFLOWS = QEvent.Type.Resize, QEvent.Type.LayoutRequest


@guarded
class Card(QFrame):
    """A subclass calls `build` and `watch`, and draws the state in `refresh`."""

    enlarge_wanted = Signal(object)
    export_wanted = Signal(object)
    reordered = Signal()
    """The card has made new controls, so the Tab order must be set again."""
    refreshed = Signal()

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
            "Copy or save this pane's figure, or its numbers.",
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
            self.refreshed.emit()

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.settle()

    def event(self, event: QEvent) -> bool:
        if event.type() in theme.LOOK_CHANGES:
            self.invalidate()
        elif event.type() in _REFLOWS and (layout := self.layout()):
            # Rows wrap, so the minimum height depends on the width.
            self.setMinimumHeight(layout.totalMinimumHeightForWidth(self.width()))
        return super().event(event)
