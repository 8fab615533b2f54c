"""Validate: choosing settings on held-out images, and one honest test score."""

from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.widgets.pages import Pages
from linviz.ui.workspaces.validate.choose_k import ChooseKPane
from linviz.ui.workspaces.validate.confusion import ConfusionPane
from linviz.ui.workspaces.validate.lecture import LecturePane
from linviz.ui.workspaces.validate.runs import RunCurvesPane, RunsPane, RunTemplatesPane
from linviz.ui.workspaces.validate.scoreboard import ScoreboardPane
from linviz.ui.workspaces.validate.split import SplitPane
from linviz.ui.workspaces.validate.sweep import AlongRegPane, SweepPane

_PAGES = {
    "k": ("Split and k", "Divide the images, and find the best k and distance."),
    "sweep": ("Sweep", "Train a grid of learning rates and values of λ."),
    "runs": ("Runs", "Compare runs by their curves and templates."),
    "confusion": ("Confusion", "See which classes are taken for which."),
    "scoreboard": ("Scoreboard", "All results side by side, and the test score."),
}


class Validate(Pages):
    def __init__(self, session: Session) -> None:
        sweep, runs = SweepPane(session), RunsPane(session)
        along, curves = AlongRegPane(session, sweep), RunCurvesPane(session)
        listed = Splitter("run list", True, (runs, 36), (curves, 64))
        pages = (
            Splitter("k", False, (SplitPane(session), 25), (ChooseKPane(session), 75)),
            Splitter("sweep", False, (sweep, 39), (along, 61)),
            Splitter("runs", False, (listed, 55), (RunTemplatesPane(session), 45)),
            ConfusionPane(session),
            Splitter("scores", False, (ScoreboardPane(session), 58), (LecturePane(session), 42)),
        )
        super().__init__(_PAGES, pages)


def build(session: Session) -> QWidget:
    return Validate(session)
