"""The timeline of the run in view."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.state.training import TrainingState
from linviz.ui.widgets.controls import Caption, Slider, label
from linviz.ui.widgets.layouts import row


class Rewind(QWidget):
    def __init__(self, training: TrainingState) -> None:
        super().__init__()
        self._training = training
        tip = "Go back through the run. Early steps lie closer together: templates form there."
        self.slider = Slider("Rewind", tip, 0, 0, training.rewind, width=110)
        self.step = Caption(width=74)
        self.setLayout(row(label("Rewind", "muted"), (self.slider, 1), self.step))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        training = self._training
        last = len(training.run.history.timeline) - 1 if training.run else 0
        self.slider.setEnabled(last > 0)
        at = last if training.position is None else training.position
        self.slider.show_value(at, 0, max(0, last))
        self.step.say(f"step {training.shown.step if training.shown else 0:,}")
