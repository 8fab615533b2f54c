"""The pane around the plane itself."""

from linviz.learn.plane.points import MAX_POINTS
from linviz.learn.registry.losses import LOSSES
from linviz.state.session import Session
from linviz.ui.widgets.controls import label
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.plane.canvas import PlaneCanvas

_HANDLING = f"Click to add a point (up to {MAX_POINTS}), drag to move it, right-click to delete it."
_MARGINS = "Rings mark mistakes. Thin lines are the margins, Δ = 1."
_LEADS = "Rings mark mistakes. On a thin line, a class leads by 1."
_TIES = "Hatching marks a tied vote."


class RegionsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Decision regions")
        self.canvas = PlaneCanvas(session.plane)
        self.hint = label(role="muted", wrap=True)
        self.build([], (self.canvas, 1), self.hint)
        self.watch(session.plane.changed)

    def refresh(self) -> None:
        plane = self.session.plane
        linear = plane.options.method == "linear"
        key = _MARGINS if LOSSES[plane.options.loss].has_margin else _LEADS
        self.hint.setText(f"{_HANDLING} {key if linear else _TIES}")
        if linear:
            found = plane.scored
            wrong = f"{found.wrong.sum()} of {len(found.wrong)} wrong"
            self.subtitle.say(
                f"{wrong} · data loss {found.data_loss:.3f} · penalty {found.penalty:.3f}", "text"
            )
        else:
            self.subtitle.say("point anywhere to see its neighbours")
        self.canvas.update()
