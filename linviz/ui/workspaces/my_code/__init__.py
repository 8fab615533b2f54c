"""My code: a review of the student's own functions, with its evidence."""

from PySide6.QtWidgets import QWidget

from linviz.state.session import Session
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.workspaces.my_code.evidence import EvidencePane
from linviz.ui.workspaces.my_code.file import FilePane
from linviz.ui.workspaces.my_code.findings import FindingsPane


def build(session: Session) -> QWidget:
    results = Splitter("review", False, (FindingsPane(session), 38), (EvidencePane(session), 62))
    return Splitter("my code", True, (FilePane(session), 28), (results, 72))
