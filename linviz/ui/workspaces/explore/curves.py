"""The loss and the accuracy of the run in view, step by step."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from linviz.learn.runs.run import Run
from linviz.learn.runs.training import TRAIN_SAMPLE
from linviz.render.curves import envelope, nearest_value, smoothed
from linviz.state.session import Session
from linviz.state.trainer import FULL_SPEED
from linviz.ui.figures.chart import chart_of
from linviz.ui.figures.figure import Figure
from linviz.ui.figures.key import Swatch
from linviz.ui.widgets.controls import label
from linviz.ui.widgets.keys import Legend
from linviz.ui.widgets.layouts import column
from linviz.ui.widgets.lines import Line, Ticks, round_ticks, ticks_within
from linviz.ui.workspaces.common.pane import Pane
from linviz.wording.runs import expected_first_loss

if TYPE_CHECKING:
    from linviz.ui.widgets.plot import Plot

_BINS = 200
_LONE_DOT = 7
"""The size of the dot for a curve of one point, as imported weights have."""


class _RunPane(Pane):
    exports = ("curves",)
    live_delay = 0

    def __init__(self, session: Session, title: str, tip: str) -> None:
        super().__init__(session, title)
        self._tip, self._legend = tip, Legend()
        self._waiting = label("A run's curves show here.", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = column((self._waiting, 1))
        self.build([self._legend], (self._body, 1))
        self.watch(session.training.model_changed, session.training.runs_changed)

    @cached_property
    def plot(self) -> "Plot":
        """Made once the first images are on screen: pyqtgraph takes a while to load."""
        from linviz.ui.widgets.plot import Plot

        made = Plot(self.title, self._tip, self._legend)
        self.watch(made.room_changed)
        self._waiting.hide()
        self._body.addWidget(made, 1)
        self.reordered.emit()
        return made

    def delay(self) -> int:
        """During training, curves redraw less often, which leaves the time to the templates."""
        training = self.session.training
        if not self._waiting.isHidden():
            return 200
        return self.live_delay * training.running * (4 if training.speed == FULL_SPEED else 1)

    def refresh(self) -> None:
        training, card = self.session.training, self.session.data.card
        shown = training.shown
        if card is None:
            return
        if not self._waiting.isHidden() and self.session.query.searching.busy:
            self.invalidate()  # The first neighbours come before the plot is made.
            return
        if shown is None:
            self.plot.explain = lambda _: ""
            self.plot.show_message("A run's curves show here.")
            return
        run = shown.run
        end = run.history.latest.step if run.outcome and run.history.latest else run.plan.steps
        self._span: tuple[float, float] = (
            (-0.5, 0.5) if run.outcome == "imported" else (0, max(1, end))
        )
        lines, level = self.draw(run, len(run.classes))
        self.plot.explain = lambda x: self.values(run, round(x)) if run.history.latest else ""
        marker = None if training.position is None else shown.step
        self.plot.show_lines(lines, [level], marker, "" if run.history.latest else "Press Train")

    def _about_run(self) -> str:
        run = self.session.training.run
        return self.about(run.name, "diverged" * (run.outcome == "diverged")) if run else ""

    def show_axes(self, y: Ticks, right: Ticks | None = None) -> None:
        x = ticks_within(*self._span, 5)
        self.plot.show_axes(self._span, [t for t in x if t[0] == int(t[0])], y, "step", right)

    def draw(self, run: Run, classes: int) -> tuple[list[Line], tuple[float, str]]:
        raise NotImplementedError

    def values(self, run: Run, step: int) -> str:
        raise NotImplementedError


def _measured(run: Run, quantity: str, step: int, name: str, style: str) -> str:
    found = nearest_value(*run.history.evaluated(quantity), step)
    return f"\n{name} {found[1]:{style}} (step {found[0]:,.0f})" if found else ""


class LossPane(_RunPane):
    live_delay = 80

    def __init__(self, session: Session) -> None:
        tip = "Each batch's data loss with its average, the validation loss, and the penalty."
        super().__init__(session, "Data loss", f"{tip} The penalty has the right axis.")

    def draw(self, run: Run, classes: int) -> tuple[list[Line], tuple[float, str]]:
        history, (expected, formula) = run.history, expected_first_loss(run.settings, classes)
        batch, penalties = np.array(history.batch_losses), np.nan_to_num(history.penalties)
        validation = history.evaluated("validation_loss")
        seen = np.concatenate([batch, validation[1], [expected] if len(batch) else [0, expected]])
        # The axis ends on round values, so that it is not redrawn for every new extreme.
        ends = round_ticks(seen.min(), max(seen.max(), 1.02 * expected), 14)
        y = ticks_within(ends[0][0], ends[-1][0], self.plot.tick_count() + 1)
        right = round_ticks(0, penalties.max(initial=0) or 1, self.plot.tick_count())
        self.show_axes(y, right)
        steps, penalty = envelope(penalties, _BINS // 2)
        on_left_axis = np.interp(penalty, (0, right[-1][0]), (y[0][0], y[-1][0]))
        dots = _LONE_DOT * (len(batch) == 1)
        lines = [
            Line(*envelope(batch, _BINS), "soft", width=1),
            Line(*envelope(smoothed(batch), _BINS // 2), "accent", "batch", dots=dots),
            Line(*validation, "second", "validation", dots=dots),
            Line(steps, on_left_axis, "series2", "penalty →", width=1, dashed=True),
        ]
        return lines, (expected, f"equal scores: {formula}")

    def figure(self) -> Figure:
        chart = chart_of(self, self.plot, "data loss")
        chart.right_title = "penalty"
        key = [
            Swatch("each batch", "soft", "line"),
            Swatch("running average", "accent", "line"),
            Swatch("validation", "second", "line"),
            Swatch("penalty (right axis)", "series2", "dashes"),
        ]
        return Figure(self.title, self._about_run(), chart.body, key)

    def values(self, run: Run, step: int) -> str:
        history = run.history
        step = min(step, len(history.batch_losses) - 1)
        return (
            f"step {step:,}\nbatch loss {history.batch_losses[step]:.4g}"
            f"\npenalty {history.penalties[step]:.4g}"
        ) + _measured(run, "validation_loss", step, "validation loss", ".4g")


class AccuracyPane(_RunPane):
    live_delay = 170

    def __init__(self, session: Session) -> None:
        tip = "The share of right answers, on 1,000 training images and on the validation images."
        super().__init__(session, "Accuracy", tip)

    def draw(self, run: Run, classes: int) -> tuple[list[Line], tuple[float, str]]:
        train, held = (run.history.evaluated(f"{p}_accuracy") for p in ("train", "validation"))
        top = max(train[1].max(initial=0), held[1].max(initial=0), min(1, 2 / classes))
        top = round_ticks(0, top, 10)[-1][0] if len(train[1]) else 1
        self.show_axes(ticks_within(0, top, self.plot.tick_count() + 1, ".0%"))
        dots = _LONE_DOT * (len(train[1]) == 1)
        lines = [
            Line(*train, "accent", "train", dots=dots),
            Line(*held, "second", "validation", dots=dots),
        ]
        return lines, (1 / classes, "chance")

    def figure(self) -> Figure:
        chart = chart_of(self, self.plot, "accuracy")
        note = f"Train is measured on up to {TRAIN_SAMPLE:,} of the training images."
        return Figure(self.title, self._about_run(), chart.body, chart.key, note)

    def values(self, run: Run, step: int) -> str:
        parts = ("train", "validation")
        return "".join(_measured(run, f"{p}_accuracy", step, p, ".1%") for p in parts).strip()
