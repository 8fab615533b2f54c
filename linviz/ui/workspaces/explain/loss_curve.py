"""Both losses against the true class's score."""

import numpy as np

from linviz.learn.evaluate.explain import loss_along
from linviz.learn.losses import Loss, Softmax, Svm
from linviz.state.session import Session
from linviz.ui.widgets.lines import Line, ticks_within
from linviz.ui.widgets.plot import Plot
from linviz.ui.workspaces.common.pane import Pane


class LossCurvePane(Pane):
    is_plot = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Loss by score")
        tip = "What each loss would be if only the true class's score moved."
        self.plot = Plot(self.title, tip)
        self.build([self.plot.legend], (self.plot, 1))
        self.watch(session.explain.changed, session.data.changed, self.plot.room_changed)

    def refresh(self) -> None:
        case = self.session.explain.case
        if case is None:
            self.plot.explain = lambda _: ""
            self.plot.show_lines([], message="This shows once there are scores.")
            return
        losses: dict[str, tuple[Loss, str]] = {
            "SVM": (Svm(case.delta), "second"),
            "softmax": (Softmax(), "accent"),
        }
        xs, now = np.linspace(*case.span, 241), case.scores[[case.label]]
        lines = []
        for name, (loss, colour) in losses.items():
            lines.append(Line(xs, loss_along(loss, case.scores, case.label, xs), colour, name))
            here = loss_along(loss, case.scores, case.label, now)
            lines.append(Line(now, here, colour, width=0, dots=10))
        # The hinge of many classes climbs far. Keep the corner, where the two differ, readable.
        top = 1.2 * max(lines[1].y[0], lines[2].y[0], 2 * case.delta)
        x, y = (
            ticks_within(*case.span, 7),
            ticks_within(-0.06 * top, top, self.plot.tick_count() + 1),
        )
        self.plot.show_axes(case.span, x, y, "score of the true class")
        self.plot.explain = lambda at: (
            f"score {at:.2f}"
            + "".join(
                f"\n{name} {loss_along(loss, case.scores, case.label, np.array([at]))[0]:.4f}"
                for name, (loss, _) in losses.items()
            )
        )
        self.plot.show_lines(lines, marker=float(now[0]))
