"""The lecture's two losses against the true class's score, and the run's own if it is a third."""

import numpy as np

from linviz.learn.registry.losses import LOSSES
from linviz.state.session import Session
from linviz.ui.figures.chart import chart_of
from linviz.ui.figures.figure import Figure
from linviz.ui.widgets.lines import Line, ticks_within
from linviz.ui.widgets.plot import Plot
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.explain.subject import about_example

_LECTURE_LOSSES = {"svm": ("SVM", "second"), "softmax": ("softmax", "accent")}


class LossCurvePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Loss by score")
        tip = "What each loss would be if only the true class's score moved."
        self.plot = Plot(self.title, tip)
        self.build([self.plot.legend], (self.plot, 1))
        self.watch(session.explain.changed, session.data.changed, self.plot.room_changed)

    def refresh(self) -> None:
        example = self.session.explain.example
        if example is None:
            self.plot.explain = lambda _: ""
            self.plot.show_message("This shows once there are scores.")
            return
        xs, now = np.linspace(*example.span, 241), example.scores[[example.label]]
        own = LOSSES[example.loss_name].title, "series2"
        drawn = _LECTURE_LOSSES | {example.loss_name: _LECTURE_LOSSES.get(example.loss_name, own)}
        lines = []
        for loss, (name, colour) in drawn.items():
            lines.append(Line(xs, example.loss_along(loss, xs), colour, name))
            here = example.loss_along(loss, now)
            lines.append(Line(now, here, colour, width=0, dots=10))
        # With many classes the SVM loss climbs steeply. The axis follows softmax and the present
        # SVM loss instead, so that the bend, where the two differ, stays readable.
        svm_now, softmax_at_left = lines[1].y[0], lines[2].y[0]
        top = 1.2 * max(svm_now, softmax_at_left, 2 * example.delta)
        x, y = (
            ticks_within(*example.span, 7),
            ticks_within(-0.06 * top, top, self.plot.tick_count() + 1),
        )
        self.plot.show_axes(example.span, x, y, "score of the true class")
        self.plot.explain = lambda at: (
            f"score {at:.2f}"
            + "".join(
                f"\n{name} {example.loss_along(loss, np.array([at]))[0]:.4f}"
                for loss, (name, _) in drawn.items()
            )
        )
        self.plot.show_lines(lines, marker=float(now[0]))

    def figure(self) -> Figure:
        chart, example = chart_of(self, self.plot, "loss"), self.session.explain.example
        assert example is not None
        note = (
            f"Each loss, if only the score of {example.classes[example.label]} moved. "
            "The dots are at its present score."
        )
        return Figure(self.title, about_example(self), chart.body, chart.key, note)
