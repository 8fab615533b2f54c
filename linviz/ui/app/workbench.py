"""One session on screen: the toolbar, the side panes, and a workspace between them."""

from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from linviz.learn.runs.run import Run
from linviz.state.session import Session
from linviz.ui.app.notices import Notices, Offer
from linviz.ui.app.status import StatusLine
from linviz.ui.app.toolbar import WORKSPACES, Toolbar
from linviz.ui.app.undo import undo_stack
from linviz.ui.widgets import theme
from linviz.ui.widgets.layouts import Splitter, column, scrolling, tab_stops
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.pages import bring_to_front
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.side.browser import BrowserPane
from linviz.ui.workspaces.side.model import ModelPane
from linviz.ui.workspaces.side.new_pictures import NewPicturesPane
from linviz.wording.seal import exposure_warning


def _build(name: str, session: Session) -> QWidget:
    """Imports a workspace on first use. PyInstaller would miss an import by `importlib`."""
    if name == "explain":
        from linviz.ui.workspaces.explain import build
    elif name == "validate":
        from linviz.ui.workspaces.validate import build
    elif name == "code":
        from linviz.ui.workspaces.my_code import build
    elif name == "map":
        from linviz.ui.workspaces.map import build
    elif name == "plane":
        from linviz.ui.workspaces.plane import build
    else:
        from linviz.ui.workspaces.explore import build
    return build(session)


@guarded
class Workbench(QWidget):
    export_wanted = Signal(object)
    file_wanted = Signal(str)

    def __init__(
        self, session: Session, shares: dict[str, list[int]], images_first: bool = False
    ) -> None:
        """With `images_first`, Explore is built once the side panes have been painted."""
        super().__init__()
        self.session = session
        self.undo = undo_stack(self, session)
        self.workspace = ""
        self.enlarged: Pane | None = None
        self._shares, self._tabs_ordered = shares, False
        self._workspaces: dict[str, QWidget] = {}
        self._hidden: list[QWidget] = []
        self.toolbar = Toolbar(session, self.show_workspace)
        self.browser, self.model = BrowserPane(session), ModelPane(session)
        self.new_pictures = NewPicturesPane(session)
        self._side = QStackedWidget()
        for pane in (self.browser, self.new_pictures):
            self._side.addWidget(pane)
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(self.browser.sizePolicy())
        self._outer = Splitter(
            "outer", True, (self._side, 215), (self._stack, 607), (self.model, 178)
        )
        self.notices, self.status = Notices(), StatusLine(session)
        self.body = column(self.notices, (self._outer, 1))
        self.body.setContentsMargins(7, 6, 7, 0)
        self.setLayout(column(self.toolbar, (self.body, 1), self.status, gap=0))
        session.training.runs_changed.connect(self._report_divergence)
        session.requests.changed.connect(self._ask_about_exposure)
        for signal in (session.my_code.training_started, self.toolbar.train.clicked):
            signal.connect(self._leave_my_code)
        session.new_pictures.changed.connect(self._show_side)
        session.new_pictures.opened.connect(self._reveal_side)
        self._exposing: object = None
        self._reported: Run | None = None
        self._connect_panes(self)
        if not images_first:
            self.show_workspace("explore")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.workspace:
            QTimer.singleShot(0, self, self._show_first_workspace)

    def _show_first_workspace(self) -> None:
        if not self.workspace:  # A lesson may have opened another by now.
            self.show_workspace("explore")

    def prepare_workspace(self, name: str) -> None:
        """A workspace is built when it is first wanted, which keeps the start quick."""
        if name in WORKSPACES and name not in self._workspaces:
            built = self._workspaces[name] = scrolling(_build(name, self.session))
            self._stack.addWidget(built)
            self._connect_panes(built)
            self.order_tabs()

    def show_workspace(self, name: str) -> None:
        self.restore()
        self.prepare_workspace(name)
        if name != "plane":
            self.session.plane.set_running(False)
        self.workspace = name
        bring_to_front(self._stack, self._workspaces[name])
        self._side.setVisible(name not in ("plane", "code"))
        self.model.setVisible(name in ("explore", "validate"))
        self._keep_browser_width()
        self.toolbar.show_workspace(name)

    def panes(self) -> list[Pane]:
        return [pane for pane in self.findChildren(Pane) if pane.isVisible()]

    def focused_pane(self) -> Pane | None:
        """The pane with the focus, even while a menu is open. Otherwise the workspace's first."""
        focus, panes = self.focusWidget(), self.panes()
        for widget in (focus, *tab_stops(self._stack), *panes):
            for pane in panes:
                if widget and pane.isAncestorOf(widget):
                    return pane
        return None

    def focus_next_pane(self) -> None:
        """Moves the focus to the first control of the next pane."""
        focus, stops = QApplication.focusWidget(), [w for w in tab_stops(self) if w.isVisible()]
        firsts: dict[Pane, QWidget] = {}
        for stop in filter(QWidget.isEnabled, stops):
            pane = next((pane for pane in self.panes() if pane.isAncestorOf(stop)), None)
            if pane and stop not in (pane.export_button, pane.enlarge_button):
                firsts.setdefault(pane, stop)
        at = next((n for n, pane in enumerate(firsts) if focus and pane.isAncestorOf(focus)), -1)
        if firsts:
            list(firsts.values())[(at + 1) % len(firsts)].setFocus(Qt.FocusReason.TabFocusReason)

    def toggle_enlarged(self, pane: Pane | None) -> None:
        if self.enlarged or pane is None:
            self.restore()
            return
        inner: QWidget = pane
        while inner is not self._outer and (outer := inner.parentWidget()):
            if isinstance(outer, Splitter) or outer.property("folds"):
                siblings = (c for c in outer.children() if isinstance(c, QWidget))
                self._hidden += [
                    c for c in siblings if c is not inner and c.isVisible() and not _is_handle(c)
                ]
            inner = outer
        for widget in self._hidden:
            widget.hide()
        self.enlarged = pane
        pane.enlarge_button.setIcon(theme.icon("shrink"))

    def restore(self) -> None:
        """Puts an enlarged pane back in its place."""
        if self.enlarged:
            self.enlarged.enlarge_button.setIcon(theme.icon("enlarge"))
            for widget in self._hidden:
                widget.show()
            self.enlarged, self._hidden = None, []
            for split in self.findChildren(Splitter):
                split.use(split.shares)
            self._keep_browser_width()

    def shares(self) -> dict[str, list[int]]:
        """The pane sizes to store, including those of workspaces that were not opened."""
        return self._shares | {
            split.objectName(): split.shares for split in self.findChildren(Splitter)
        }

    def use_shares(self, shares: dict[str, list[int]]) -> None:
        for split in self.findChildren(Splitter):
            if split.objectName() in shares:
                split.use(shares[split.objectName()])
        self._keep_browser_width()

    def reset_layout(self) -> None:
        self.restore()
        self._shares = {}
        for split in self.findChildren(Splitter):
            split.use(split.default_shares)
        self._keep_browser_width()

    def _show_side(self) -> None:
        wanted = self.new_pictures if self.session.new_pictures.in_view else self.browser
        if wanted is not self._side.currentWidget():
            self.restore()
            self._side.setCurrentWidget(wanted)
            wanted.grid.setFocus()

    def _reveal_side(self) -> None:
        if self._side.isHidden():
            self.show_workspace("explore")

    def _leave_my_code(self) -> None:
        """A run is watched in Explore."""
        if self.workspace == "code":
            self.show_workspace("explore")

    def _ask_about_exposure(self) -> None:
        requests = self.session.requests
        if requests.exposing is not self._exposing:
            self._exposing = request = requests.exposing
            self.notices.drop("exposure")
            if request is not None:
                offers: list[Offer] = [
                    ("Change it", "Use the new split.", lambda: requests.answer(True)),
                    ("Keep the split", "Leave it as it is.", lambda: requests.answer(False)),
                ]
                words = exposure_warning(request.exposure)
                self.notices.post("exposure", words, offers, alarm=True).dismiss.hide()

    def _report_divergence(self) -> None:
        run = self.session.training.run
        run = run if run and run.outcome == "diverged" and run.note else None
        if run is not self._reported:
            self._reported = run
            self.notices.post("run", run.note, alarm=True) if run else self.notices.drop("run")

    def _keep_browser_width(self) -> None:
        """The workspace takes the room of a hidden side pane, so that the images stay in place."""
        left, middle, right = (100 * share for share in self._outer.shares)
        self._outer.setSizes([left, middle + right * self.model.isHidden(), right])

    def _connect_panes(self, part: QWidget) -> None:
        for pane in part.findChildren(Pane):
            pane.enlarge_wanted.connect(self.toggle_enlarged)
            pane.reordered.connect(self.order_tabs)
            pane.export_wanted.connect(self.export_wanted)
            pane.file_wanted.connect(self.file_wanted)
        for split in part.findChildren(Splitter):
            stored = self._shares.get(split.objectName())
            if isinstance(stored, list):
                split.use(stored)

    def order_tabs(self) -> None:
        """Tab goes through the window as one reads it, not in the order of building."""
        self._tabs_ordered = False

    def focusNextPrevChild(self, next: bool) -> bool:
        if not self._tabs_ordered:  # It takes a while, and most people never press Tab.
            self._tabs_ordered = True
            for before, after in pairwise(list(tab_stops(self))):
                QWidget.setTabOrder(before, after)
        return super().focusNextPrevChild(next)


def _is_handle(widget: QWidget) -> bool:
    return widget.inherits("QSplitterHandle")
