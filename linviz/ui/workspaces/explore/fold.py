"""The neighbours, which can fold to one line that still shows the query."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QWidget

from linviz.state.session import Session
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import Caption, button, label, set_role
from linviz.ui.widgets.layouts import column, row
from linviz.ui.workspaces.explore.neighbours import NeighboursPane

_UNLIMITED = (1 << 24) - 1


class FoldingNeighbours(QWidget):
    def __init__(self, session: Session, unfold: Callable[[], object]) -> None:
        super().__init__()
        self._query, self._pane = session.query, NeighboursPane(session)
        self.folded = False
        self.picture, self.caption = label(), Caption()
        tip = "They are folded away to give the hidden units room."
        self.unfold = button("Show nearest neighbours", tip, unfold, "link")
        self._line, parts = (
            set_role(QFrame(), "card"),
            row(self.picture, (self.caption, 1), self.unfold, gap=8),
        )
        parts.setContentsMargins(11, 3, 9, 3)
        self._line.setLayout(parts)
        self._line.hide()
        self.setLayout(column(self._line, (self._pane, 1)))
        session.query.changed.connect(self._show_query)

    def fold(self, folded: bool) -> None:
        self.folded = folded
        self._pane.setVisible(not folded)
        self._line.setVisible(folded)
        self.setMinimumHeight(theme.px(40) * folded)
        self.setMaximumHeight(theme.px(40) if folded else _UNLIMITED)
        self._show_query()

    def _show_query(self) -> None:
        if not self.folded:
            return
        query = self._query.query
        self.picture.setVisible(query is not None)
        if query is None:
            self.caption.say("No image is selected.")
            return
        side, known = theme.px(32), query.subject.label
        image = paint.to_image(query.image).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        self.picture.setPixmap(QPixmap.fromImage(image))
        name = "your picture" if known is None else query.problem.classes[known]
        self.caption.say(f"Query: {name}", "text")
