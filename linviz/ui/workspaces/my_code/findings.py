"""The verdict on the selected function, and each thing that was found."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPlainTextEdit

from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.tables import paragraphs
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, described, label
from linviz.ui.widgets.layouts import column, group, row, scrolling
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.my_code.marks import VERDICT_MARKS

_WELCOME = (
    "What is wrong with my code? Choose your softmax.py, linear_svm.py, layers.py or "
    "k_nearest_neighbor.py, just as it is. linviz runs each function on small inputs, and says "
    "where it goes wrong, without giving the solution away.\n\n"
    "No assignment? New starter writes a file of empty functions."
)


class FindingsPane(Pane):
    exports = ("review",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Review")
        self.verdict = label(role="large strong", wrap=True)
        self.lines: list[QLabel] = []
        self._list = column(gap=7)
        self.printed = described(
            QPlainTextEdit(readOnly=True), "Printed", "What your code printed."
        )
        tip = "Show or hide the beginning of what your code printed."
        self.show_printed = button("What it printed", tip, self.invalidate)
        self.show_printed.setCheckable(True)
        body = row((scrolling(group(column(self._list, None))), 1), (self.printed, 1))
        self.build([self.show_printed], self.verdict, (body, 1))
        self.watch(session.my_code.changed, session.my_code.reviewing.changed)

    def refresh(self) -> None:
        code, function = self.session.my_code, self.session.my_code.selected
        printed = code.review.printed if code.review else ""
        self.show_printed.setVisible(bool(printed))
        self.printed.setVisible(bool(printed) and self.show_printed.isChecked())
        if printed != self.printed.toPlainText():
            self.printed.setPlainText(printed)
        cancelled = "cancelled: this is the review before" if code.outdated else ""
        self.subtitle.say("reviewing…" if code.reviewing.busy else cancelled, "accent")
        self.verdict.setVisible(function is not None)
        if function is None:
            waiting = "Running your file…" if code.reviewing.busy else "The review was cancelled."
            self._show_lines([code.error or (waiting if code.path else _WELCOME)])
            return
        mark, tone, ground = VERDICT_MARKS[function.verdict]
        self.verdict.setText(f"{mark} {function.name}: {function.verdict}")
        self.verdict.setStyleSheet(
            f"color: {theme.colour(tone).name()}; background: {theme.colour(ground).name()};"
            "border-radius: 7px; padding: 6px;"
        )
        summary = [function.summary] if function.verdict == "right" else []
        self._show_lines(
            summary
            + [("Note: " if f.verdict == "right" else "•  ") + f.text for f in function.findings]
        )

    def figure(self) -> Figure:
        code = self.session.my_code
        if code.selected is None or code.path is None:
            raise NoFigureError(self.title, "No function has been reviewed. Choose a file first.")
        texts = [line.text() for line in self.lines if line.text()]
        return Figure(self.verdict.text(), f"Review of {code.path.name}", paragraphs(texts))

    def _show_lines(self, texts: list[str]) -> None:
        while len(self.lines) < len(texts):
            self.lines.append(label(wrap=True))
            self.lines[-1].setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._list.addWidget(self.lines[-1])
        for at, line in enumerate(self.lines):
            line.setText(texts[at] if at < len(texts) else "")
            line.setVisible(at < len(texts))
