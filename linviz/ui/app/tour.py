"""The guided tour: a workbench of its own, so that the user's work stays as it is."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from linviz.state.lessons.tour import Tour
from linviz.state.session import Session
from linviz.ui.app.workbench import Workbench
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import Caption, button, label, set_role
from linviz.ui.widgets.layouts import Flow, Splitter, column
from linviz.ui.widgets.overrides import guarded


@guarded
class _Ring(QWidget):
    """Outlines the control that a step is about, and follows it when the layout changes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        timer = QTimer(self, interval=120)
        timer.timeout.connect(self.follow)
        timer.start()

    def follow(self) -> None:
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


class TourBench(Workbench):
    def __init__(self, leave: Callable[[], None]) -> None:
        super().__init__(Session(), {})
        self.session.setParent(self)
        tour = self.tour = Tour(self.session)
        self.toolbar.data.setEnabled(False)
        self.heading, self.words = label(role="title"), label(wrap=True)
        self.task = label(role="strong", wrap=True)
        self.reveal = button("Show the answer", "What linviz has just computed.", tour.reveal)
        self.back = button("Back", "The step before.", lambda: tour.go(tour.position - 1))
        self.next = button("Next", "The next step.", lambda: self._advance(leave), "primary")
        self.leave = button("Leave the tour", "Go back to your own work.", leave)
        top = Flow(self.heading, Caption(), self.reveal, self.back, self.next, self.leave)
        card = set_role(QFrame(), "notice")
        card.setLayout(inside := column(top, self.words, self.task, gap=3))
        inside.setContentsMargins(11, 6, 8, 7)
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.body.insertWidget(0, card)
        self.order_tabs()
        self.ring = _Ring(self)
        self.session.failed.connect(
            lambda error: self.notices.post("error", str(error), alarm=True)
        )
        tour.moved.connect(self._show_step)
        tour.changed.connect(self._show_words)
        self._show_words()

    def _advance(self, leave: Callable[[], None]) -> None:
        tour = self.tour
        tour.go(tour.position + 1) if tour.position + 1 < len(tour.steps) else leave()

    def _show_step(self) -> None:
        # Imported late, like every workspace, to keep the start quick.
        from linviz.ui.workspaces.validate import Validate

        step = self.tour.step
        self.show_workspace(step.workspace)
        if step.page and (validate := self.findChild(Validate)):
            validate.show_page(step.page)
        # No step needs the curves, so in a low window their room goes to the images.
        if curves := self.findChild(Splitter, "curves"):
            curves.setVisible(self.height() > theme.px(800))
        self.ring.target = self.findChild(QWidget, f"tour:{step.control}")
        self.ring.follow()

    def _show_words(self) -> None:
        tour = self.tour
        self.heading.setText(f"{tour.position + 1} of {len(tour.steps)}: {tour.step.title}")
        self.words.setText(tour.text)
        self.task.setText(tour.task)
        if tour.revealed and self.reveal.hasFocus():
            self.next.setFocus()
        self.reveal.setEnabled(not tour.revealed)
        self.back.setEnabled(tour.position > 0)
        self.next.setText("Next" if tour.position + 1 < len(tour.steps) else "Finish")
