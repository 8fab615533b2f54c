"""The file under review, and its functions."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.tables import table
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Choice, button, described, label
from linviz.ui.widgets.layouts import Flow
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.my_code.marks import VERDICT_MARKS

_RIGHTS = (
    "The file runs on this computer with your rights, when you choose it and whenever it is "
    "saved. Choose only code that you trust."
)
_NO_FUNCTIONS = (
    "Your functions will be listed here, each with its verdict.\n\n"
    "linviz looks for softmax and SVM losses, such as svm_loss_naive, and for the class "
    "KNearestNeighbor."
)
_NAME = Qt.ItemDataRole.UserRole
_OTHER = "…"


class FilePane(Pane):
    exports = ("review",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "My code")
        code = self._code = session.my_code
        tip = "Run and review softmax.py, linear_svm.py, layers.py or k_nearest_neighbor.py."
        self.choose = button("Choose a file…", tip, lambda: self.file_wanted.emit("code"))
        tip = "Write a new file with empty functions for you to fill in, and review it."
        self.starter = button("New starter…", tip, lambda: self.file_wanted.emit("starter"))
        tip = "Review the file once more, as after a change to a file that it imports."
        self.again = button("Run again", tip, code.run_again)
        tip = "Select a function to see its verdict and the evidence."
        self.functions = described(QListWidget(), "Functions", tip)
        self.functions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.functions.currentItemChanged.connect(self._select)
        self.no_functions = label(_NO_FUNCTIONS, "muted", wrap=True)
        self.no_functions.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tip = "Which Python runs the file. Choose your own if it needs SciPy or another module."
        self.python = Choice("Python", tip, self._choose_python)
        tip = "Let the selected loss drive a real run, beside linviz's own with the same seed."
        self.train = button("Train with my code", tip, self._train, "primary")
        self.build(
            [],
            Flow(self.choose, self.starter, self.again),
            label(_RIGHTS, "muted", wrap=True),
            (self.functions, 1),
            (self.no_functions, 1),
            JobBar(code.reviewing),
            self.python,
            self.train,
        )
        self.watch(code.changed, code.reviewing.changed, session.training.settings_changed)

    def _select(self, item: QListWidgetItem | None) -> None:
        if item is not None:
            self._code.select(item.data(_NAME))

    def _choose_python(self, python: str | None) -> None:
        self.file_wanted.emit("python") if python == _OTHER else self._code.choose_python(python)
        self.invalidate()

    def _train(self) -> None:
        self.session.requests.when_ready("train", self._code.train)

    def refresh(self) -> None:
        code = self._code
        self.setMinimumWidth(theme.px(250))
        self.subtitle.say(code.path.name if code.path else "no file yet")
        self.again.setVisible(code.path is not None)
        self.train.setEnabled(code.can_train)
        pythons: dict[str | None, str] = {None: "Run with linviz's own Python"}
        if code.python:
            pythons[code.python] = f"Run with {code.python}"
        self.python.offer(pythons | {_OTHER: "Run with another Python…"}, code.python)
        functions = code.review.functions if code.review else []
        self.functions.setVisible(bool(functions))
        self.no_functions.setVisible(not functions)
        with QSignalBlocker(self.functions):
            while self.functions.count() > len(functions):
                self.functions.takeItem(self.functions.count() - 1)
            for row, function in enumerate(functions):
                item = self.functions.item(row) or QListWidgetItem(self.functions)
                mark, tone, _ = VERDICT_MARKS[function.verdict]
                item.setText(f"{function.name}\n{mark} {function.verdict}")
                item.setData(_NAME, function.name)
                item.setForeground(theme.colour(tone))
                if function is code.selected:
                    self.functions.setCurrentItem(item)

    def figure(self) -> Figure:
        functions = self._code.review.functions if self._code.review else []
        if not functions:
            raise NoFigureError(self.title, "No function has been reviewed. Choose a file first.")
        rows = [(f.name, f"{VERDICT_MARKS[f.verdict][0]} {f.verdict}") for f in functions]
        return Figure(self.title, self.subtitle.text(), table(("Function", "Verdict"), rows, 2))
