"""A line under the curves, for a run that overfits."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.controls import Caption
from linviz.ui.widgets.layouts import column
from linviz.wording.advice import overfitting_advice


class AdviceLine(QWidget):
    """Only its words come and go, since enlarging a pane hides and shows the whole."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.words = Caption()
        self.words.hide()
        self.setLayout(column(self.words))
        session.training.runs_changed.connect(self._refresh)

    @Slot()
    def _refresh(self) -> None:
        usable, problem = self._session.training.usable, self._session.data.problem
        advice = overfitting_advice(problem, usable.run) if usable and problem else ""
        self.words.say(advice, "text")
        self.words.setVisible(bool(advice))
