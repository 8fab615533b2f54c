"""Explain: one image's way from its pixels to the losses and the gradient."""

from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.workspaces.explain.chain import ChainPane
from linviz.ui.workspaces.explain.loss_curve import LossCurvePane
from linviz.ui.workspaces.explain.losses import LossesPane


def build(session: Session) -> QWidget:
    below = Splitter("losses", True, (LossesPane(session), 56), (LossCurvePane(session), 44))
    return Splitter("explain", False, (ChainPane(session), 69), (below, 31))
