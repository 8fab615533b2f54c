"""The loss of the plane's classifier, step by step."""

import numpy as np

from linviz.render.curves import nearest_value
from linviz.state.session import Session
from linviz.ui.figures.chart import chart_of
from linviz.ui.figures.figure import Figure
from linviz.ui.widgets.formula import number
from linviz.ui.widgets.lines import Line, round_ticks, ticks_within
from linviz.ui.widgets.plot import Plot
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.plane.subject import about_plane


class LossPane(Pane):
    exports = ("plane_loss",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Loss curve")
        self.plot = Plot(self.title, "The data loss plus the penalty, after each step.")
        self.plot.explain = self._explain
        self.build([], (self.plot, 1))
        self.watch(session.plane.changed, self.plot.room_changed)

    def delay(self) -> int:
        """Leaves most of each frame to the regions."""
        return 150

    def _explain(self, step: float) -> str:
        lines = self.plot.lines
        found = nearest_value(lines[0].x, lines[0].y, step) if lines else None
        return f"step {found[0]:,.0f}: {number(found[1], 3)}" if found else ""

    def refresh(self) -> None:
        plane = self.session.plane
        curve = plane.descent.curve if plane.options.trains else []
        steps, losses = np.array(curve, float).reshape(-1, 2).T
        last, top = steps.max(initial=10), losses.max(initial=0) or 1
        across, up = ticks_within(0, last, 3), round_ticks(0, top, self.plot.tick_count())
        self.plot.show_axes((0, last), across, up, "step")
        if curve:
            self.plot.show_lines([Line(steps, losses, "accent")])
        else:
            idle = "Press Train to see it fall." if plane.options.trains else "kNN has no loss."
            self.plot.show_lines([], message=idle)
        self.subtitle.say(number(losses[-1], 3) if curve else "")

    def figure(self) -> Figure:
        chart = chart_of(self, self.plot, "data loss + penalty")
        return Figure(self.title, about_plane(self.session.plane), chart.body)
