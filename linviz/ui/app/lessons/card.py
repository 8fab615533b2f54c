"""The card above the panes, with the words of the scene in view. It also arranges the panes."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from linviz.files.experiments.scene import Screen
from linviz.ui.app.lessons.ring import Ring
from linviz.ui.app.lessons.screen import arrange
from linviz.ui.app.workbench import Workbench
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, label, set_role
from linviz.ui.widgets.layouts import column, group, row, scrolling
from linviz.ui.widgets.overrides import guarded

_MARGIN = 10


@guarded
class SceneCard(QFrame):
    leaving = Signal()

    def __init__(self, bench: Workbench, leave: str) -> None:
        """`leave` is the title of the button that ends the lesson."""
        super().__init__()
        self._bench, self._scenes = bench, bench.session.scenes
        scenes = self._scenes
        self.heading, self.caption = label(role="title", wrap=True), label(wrap=True)
        self.task = label(role="strong", wrap=True)
        """The question, and then its answer."""
        self.asked = label(wrap=True)
        """The question, once the answer has taken its place."""
        self.reveal = button("Show the answer", "Think first.", scenes.reveal)
        self.back = button("Back", "The scene before (Page Up).", lambda: scenes.go(-1))
        self.next = button("Next", "The next scene (Page Down).", self._advance, "primary")
        self.leave = button(leave, "Put these words away.", self.leaving.emit)
        top = row((self.heading, 1), self.reveal, self.back, self.next, self.leave, gap=8)
        self._lines = column(self.caption, self.asked, self.task, gap=3)
        self._texts = scrolling(group(self._lines))
        self._texts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._texts.verticalScrollBar().rangeChanged.connect(self._scroll)
        for words in (self.caption, self.asked, self.task):
            words.setMinimumWidth(1)
        set_role(self, "notice").setLayout(inside := column(top, self._texts, gap=3))
        inside.setContentsMargins(_MARGIN, 6, _MARGIN, 7)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.ring = Ring(bench)
        bench.body.insertWidget(0, self)
        bench.order_tabs()
        scenes.changed.connect(self._show_words)
        scenes.screen_wanted.connect(self._arrange)
        self._show_words()

    def use_large_text(self, large: bool) -> None:
        """For the back row of a hall."""
        roles = {self.heading: "title", self.caption: "", self.asked: "", self.task: "strong"}
        for words, role in roles.items():
            set_role(words, f"large {role}".strip() if large else role)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in theme.LOOK_CHANGES:  # The labels get their new font after this.
            QTimer.singleShot(0, self, self._fit)

    def _fit(self) -> None:
        """Long texts scroll, so that the panes keep most of the window."""
        self._lines.invalidate()
        needed = max(0, self._lines.heightForWidth(self.width() - 2 * _MARGIN))
        self._texts.setFixedHeight(min(needed, self._bench.height() // 5))

    def _scroll(self) -> None:
        """To the caption's start, or to the answer once that is shown."""
        bar = self._texts.verticalScrollBar()
        bar.setValue(self.task.y() if self._scenes.revealed else 0)

    def _advance(self) -> None:
        self.leaving.emit() if self._is_last else self._scenes.go(1)

    @property
    def _is_last(self) -> bool:
        return self._scenes.position == len(self._scenes.all) - 1

    def _arrange(self, screen: Screen) -> None:
        self.next.setFocus()
        arrange(self._bench, screen)
        self.ring.point_at(self._bench.findChild(QWidget, f"tour:{screen.pointer}"))

    def _show_words(self) -> None:
        scenes, scene = self._scenes, self._scenes.current
        self.setVisible(scene is not None)
        if scene is None or scenes.position is None:
            self.ring.point_at(None)
            return
        words = scene.words
        self.heading.setText(f"{scenes.position + 1} of {len(scenes.all)}: {words.title}")
        answered = scenes.revealed and words.answer
        asked, task = (words.question, words.answer) if answered else ("", words.question)
        for line, text in ((self.caption, words.caption), (self.asked, asked), (self.task, task)):
            line.setText(text)
            line.setVisible(bool(text))
        self._fit()
        self._scroll()
        askable = scene.has_answer and not scenes.revealed
        if not askable and self.reveal.hasFocus():
            self.next.setFocus()
        self.reveal.setVisible(scene.has_answer)
        self.reveal.setEnabled(askable)
        self.back.setEnabled(scenes.position > 0)
        self.next.setText("Finish" if self._is_last else "Next")
        self.next.setAccessibleName(self.next.text())
