"""The pane that holds `ChainView`, with the controls that choose and move its scores."""

from linviz.state.explain import LECTURE_CLASSES
from linviz.state.session import Session
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Caption, Choice, Slider, button, label
from linviz.ui.widgets.formula import term
from linviz.ui.widgets.layouts import Flow, group, row, scrolling
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.rewind import Rewind
from linviz.ui.workspaces.common.wording import no_data
from linviz.ui.workspaces.explain.chain_view import ChainView

_SOURCES = {None: "The selected image"} | {
    at: f"The lecture's {name}" for at, name in enumerate(LECTURE_CLASSES)
}


class ChainPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "From pixels to loss")
        state = self._state = session.explain
        tip = "Follow the selected image, or one of the three in the lecture's worked example."
        self.source = Choice("Scores of", tip, state.use_preset, 160)
        self.view = ChainView(state.drag)
        self.view.setObjectName("tour:chain")
        self.rewind = Rewind(session.training)
        tip = "Add one constant to every score. Neither loss changes."
        self.shift = Slider(
            "Shift all scores", tip, -50, 50, lambda v: state.set_shift(v / 10), 110
        )
        self._shifted = Caption(width=44)
        self.undo = button("Undo", "Go back to the scores as they were computed.", state.undo)
        shift = group(row(label("Shift all scores", "muted"), (self.shift, 1), self._shifted))
        self._area = scrolling(self.view)
        self.build([self.source], (self._area, 1), Flow(self.rewind, shift, self.undo))
        self.watch(state.changed, session.data.changed)

    def refresh(self) -> None:
        state, session = self._state, self.session
        self.source.offer(_SOURCES, state.preset)
        self.rewind.refresh()
        self._area.setMinimumHeight(self.view.minimumSizeHint().height() + theme.px(10))
        self.shift.show_value(round(10 * state.shift))
        self._shifted.say(term(state.shift)[:-1])
        self.undo.setEnabled(state.moved_by_hand)
        reason = session.training.obstacle or (
            "Preparing this run's features…"
            if session.requests.pending
            else "This run was trained on other classes, images or features. Press Train."
        )
        self.view.show_example(state.example, reason if session.data.problem else no_data(session))
        if state.moved_by_hand:
            self.subtitle.say("these scores have been moved by hand", "second")
        elif state.preset is None and session.training.run is None:
            self.subtitle.say(
                "the weights are untrained, so all scores are near 0: press Train", "accent"
            )
        else:
            self.subtitle.say("drag a score, and watch both losses")
