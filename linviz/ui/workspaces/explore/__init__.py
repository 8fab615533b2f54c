"""Explore: an image's neighbours, the templates, and the curves of a run."""

from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.workspaces.explore.curves import AccuracyPane, LossPane
from linviz.ui.workspaces.explore.neighbours import NeighboursPane
from linviz.ui.workspaces.explore.templates import TemplatesPane


def build(session: Session) -> QWidget:
    curves = Splitter("curves", True, (LossPane(session), 54), (AccuracyPane(session), 46))
    panes = (NeighboursPane(session), 38), (TemplatesPane(session), 33), (curves, 29)
    return Splitter("explore", False, *panes)
