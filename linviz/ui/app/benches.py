"""The user's workbench and, while the tour lasts, the tour's workbench on top of it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QStackedWidget

from linviz.ui.app.tour import TourBench
from linviz.ui.app.workbench import Workbench


class Benches(QStackedWidget):
    export_wanted = Signal(object)
    """The export button of this pane was pressed, on either workbench."""
    file_wanted = Signal(str)
    wait_ahead = Signal()
    tour_started = Signal()
    layout_reset = Signal()

    def __init__(self, own: Workbench) -> None:
        super().__init__()
        self.own = own
        self.tour: TourBench | None = None
        self.undo = QUndoGroup(self)
        self._show(own)

    @property
    def current(self) -> Workbench:
        return self.tour or self.own

    def start_tour(self) -> None:
        if self.tour is None:
            self.own.session.training.pause()
            self.tour = TourBench(self.end_tour)
            self._show(self.tour)
            self.tour.next.setFocus()
            self.tour_started.emit()

    def end_tour(self) -> None:
        if tour := self.tour:
            self.tour = None
            tour.session.close()
            self.removeWidget(tour)
            self.undo.setActiveStack(self.own.undo)
            tour.deleteLater()
            self.own.browser.grid.setFocus()

    def reset_layout(self) -> None:
        self.current.reset_layout()
        self.layout_reset.emit()

    def _show(self, bench: Workbench) -> None:
        bench.export_wanted.connect(self.export_wanted)
        bench.file_wanted.connect(self.file_wanted)
        bench.session.requests.wait_ahead.connect(self.wait_ahead)
        self.undo.addStack(bench.undo)
        self.undo.setActiveStack(bench.undo)
        self.setCurrentIndex(self.addWidget(bench))
