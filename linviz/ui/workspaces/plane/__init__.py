"""The 2D plane: both classifiers on points that can be moved by hand."""

from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.workspaces.plane.options import OptionsPane
from linviz.ui.workspaces.plane.points import PointsPane
from linviz.ui.workspaces.plane.regions import RegionsPane
from linviz.ui.workspaces.plane.weights import WeightsPane


def build(session: Session) -> QWidget:
    numbers = Splitter("numbers", False, (WeightsPane(session), 40), (PointsPane(session), 60))
    return Splitter(
        "plane", True, (OptionsPane(session), 18), (RegionsPane(session), 50), (numbers, 32)
    )
