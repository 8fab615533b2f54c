"""Explore: an image's neighbours, the templates, and the curves of a run."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button
from linviz.ui.widgets.layouts import Splitter, column, group
from linviz.ui.widgets.overrides import guarded
from linviz.ui.workspaces.explore.advice import AdviceLine
from linviz.ui.workspaces.explore.curves import AccuracyPane, LossPane
from linviz.ui.workspaces.explore.fold import FoldingNeighbours
from linviz.ui.workspaces.explore.templates import TemplatesPane

_NETWORK_SHARES = (24, 55, 21)
_SHORT_WINDOW = 800


@guarded
class Explore(Splitter):
    """A network's templates get more height. In a short window the neighbours fold away for it."""

    _network = False

    def __init__(self, session: Session) -> None:
        neighbours = FoldingNeighbours(session, lambda: self._allow_folding(False))
        tip = "Fold the nearest neighbours away, to see more units."
        more_room = button("More room", tip, lambda: self._allow_folding(True), "link")
        more_room.hide()
        templates = TemplatesPane(session, more_room)
        curves = Splitter("curves", True, (LossPane(session), 54), (AccuracyPane(session), 46))
        results = group(column((curves, 1), AdviceLine(session), gap=0))
        results.setProperty("folds", True)
        super().__init__("explore", False, (neighbours, 38), (templates, 33), (results, 29))
        self.neighbours, self.more_room = neighbours, more_room
        self._training, self._templates, self._may_fold = session.training, templates, True
        self._training.model_changed.connect(self._arrange)

    def use(self, shares: list[int]) -> None:
        """Heights that the user has set hold for both models."""
        super().use(shares)
        if self._network and self.shares == self.default_shares:
            self.setSizes([100 * share for share in _NETWORK_SHARES])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _allow_folding(self, allowed: bool) -> None:
        self._may_fold = allowed
        self._arrange()

    def _arrange(self) -> None:
        shown = self._training.shown
        network = shown.run.settings.model_kind.has_hidden_units if shown else self._network
        # The templates are hidden while the neighbours are enlarged, and those must then stay.
        short = self.window().height() < theme.px(_SHORT_WINDOW) and not self._templates.isHidden()
        folded = network and short and self._may_fold
        self.more_room.setVisible(network and short and not (folded or self.neighbours.isHidden()))
        if (network, folded) != (self._network, self.neighbours.folded):
            self._network = network
            self.neighbours.fold(folded)
            self.use(self.shares)


def build(session: Session) -> QWidget:
    return Explore(session)
