"""The dialog in which a scene gets its title, its caption, and a question with its answer."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from linviz.files.experiments.scene import LONGEST_TITLE, Words
from linviz.learn.base.errors import LinvizError
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, described, label, set_role
from linviz.ui.widgets.layouts import column, row


def _box(name: str, tip: str, text: str) -> QPlainTextEdit:
    box = QPlainTextEdit(placeholderText=tip, tabChangesFocus=True)
    box.setPlainText(text)
    return described(set_role(box, "entry"), name, tip)


class WordsDialog(QDialog):
    def __init__(
        self, parent: QWidget, action: str, words: Words, accept: Callable[[Words], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{action} scene")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._accept, self._old_title = accept, words.title
        self.title = described(QLineEdit(words.title), "Title", "The scene's name in the list.")
        self.title.setMaxLength(LONGEST_TITLE)
        self.title.selectAll()
        self.caption = _box("Caption", "What to notice. It shows above the panes.", words.caption)
        self.question = _box("Question", "What the class should predict.", words.question)
        self.answer = _box("Answer", "It stays hidden until it is asked for.", words.answer)
        self.obstacle = label(role="bad", wrap=True)
        self.obstacle.hide()
        self.ok = button(action, "Keep these words (Ctrl+Enter).", self._finish, "primary")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # In a text box, Enter alone starts a line.
            QShortcut(QKeySequence(keys), self, self._finish)
        self.ok.setDefault(True)
        cancel = button("Cancel", "Close this window.", self.close)
        cancel.setAutoDefault(False)
        layout = column(
            label("Title", "muted"),
            self.title,
            label("Caption", "muted"),
            (self.caption, 3),
            label("Question, if you want one", "muted"),
            (self.question, 2),
            label("Answer", "muted"),
            (self.answer, 2),
            self.obstacle,
            row(None, cancel, self.ok),
        )
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        self.resize(theme.px(520), theme.px(400))
        self.open()

    def _finish(self) -> None:
        boxes = self.caption, self.question, self.answer
        # Runs of empty lines would push the panes out of the window.
        texts = ("\n".join(filter(str.strip, b.toPlainText().splitlines())).strip() for b in boxes)
        try:
            self._accept(Words(self.title.text().strip() or self._old_title, *texts))
        except LinvizError as error:
            self.obstacle.setText(str(error))
            self.obstacle.show()
        else:
            self.close()
