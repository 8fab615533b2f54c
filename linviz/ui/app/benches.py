"""The user's workbench and, while the tour lasts, the tour's workbench on top of it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QStackedWidget

from linviz.files.experiments.drafts import Drafts
from linviz.state.session import Session
from linviz.ui.app.lessons.card import SceneCard
from linviz.ui.app.stale_errors import StaleErrors
from linviz.ui.app.workbench import Workbench
from linviz.ui.widgets import theme
from linviz.ui.widgets.layouts import Splitter


class Benches(QStackedWidget):
    export_wanted = Signal(object)
    """The export button of this pane was pressed, on either workbench."""
    file_wanted = Signal(str)
    wait_ahead = Signal()
    tour_started = Signal()
    scene_changed = Signal()
    layout_reset = Signal()

    def __init__(self, own: Workbench, drafts: Drafts) -> None:
        super().__init__()
        self.own, self._drafts = own, drafts
        self.tour: Workbench | None = None
        self.cards: dict[Workbench, SceneCard] = {}
        self.undo = QUndoGroup(self)
        self._show(own)
        own.session.scenes.changed.connect(self._make_own_card)

    @property
    def current(self) -> Workbench:
        return self.tour or self.own

    def card_of(self, bench: Workbench) -> SceneCard:
        """It is made when it is first wanted, which keeps the start quick."""
        if bench not in self.cards:
            own = bench is self.own
            self.cards[bench] = SceneCard(bench, "Close" if own else "Leave the tour")
            self.cards[bench].leaving.connect(bench.session.scenes.close if own else self.end_tour)
        return self.cards[bench]

    def start_tour(self) -> None:
        """The tour has a session of its own, so that the user's work stays as it is."""
        from linviz.state.lessons.tour import Tour

        if self.tour is None:
            self.own.session.training.pause()
            session = Session()
            bench = self.tour = Workbench(session, {})
            session.setParent(bench)
            session.failed.connect(lambda e: bench.notices.post("error", str(e), alarm=True))
            StaleErrors(session, bench.notices)
            bench.toolbar.data.setEnabled(False)
            self._show(bench)
            self.card_of(bench)
            Tour(session, self.own.session.data, self._drafts)
            # No step needs the curves, so in a low window their room goes to the images.
            if (curves := bench.findChild(Splitter, "curves")) and (row := curves.parentWidget()):
                row.setVisible(self.height() > theme.px(800))
            self.tour_started.emit()

    def end_tour(self) -> None:
        if tour := self.tour:
            self.tour = None
            tour.session.close()
            del self.cards[tour]
            self.removeWidget(tour)
            self.undo.setActiveStack(self.own.undo)
            tour.deleteLater()
            self.own.browser.grid.setFocus()
            self.scene_changed.emit()

    def reset_layout(self) -> None:
        self.current.reset_layout()
        self.layout_reset.emit()

    def _make_own_card(self) -> None:
        if self.own.session.scenes.current:
            self.card_of(self.own)

    def _show(self, bench: Workbench) -> None:
        bench.export_wanted.connect(self.export_wanted)
        bench.file_wanted.connect(self.file_wanted)
        bench.session.requests.wait_ahead.connect(self.wait_ahead)
        bench.session.scenes.changed.connect(self.scene_changed)
        self.undo.addStack(bench.undo)
        self.undo.setActiveStack(bench.undo)
        self.setCurrentIndex(self.addWidget(bench))
