"""The controls that choose the plane's points and its classifier."""

from collections.abc import Callable

from linviz.state.plane import CLASS_NAMES
from linviz.state.session import Session
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Choice, Segments, button, label
from linviz.ui.widgets.layouts import column, group, scrolling
from linviz.ui.widgets.numbers import NumberField, decades
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import K_TIP, LOSS_OPTIONS, METRIC_OPTIONS, REG_TIP
from linviz.ui.workspaces.plane.marks import MARK_SIGNS

_METHODS = {
    "linear": ("Linear", "The class with the highest score Wx + b wins."),
    "knn": ("kNN", "The nearest points vote."),
}
_SHAPES = {
    "blobs": "Blobs",
    "overlapping": "Overlapping",
    "xor": "XOR",
    "ring": "Ring",
    "multimodal": "Multi-modal",
}
_TERMS = {"plain": "Plain: x, y", "polar": "Polar: r, θ", "quadratic": "Quadratic terms"}


class OptionsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Set-up")
        setter: Callable[[str], Callable[[object], None]] = self._setter
        self.shape = Choice("Shape", "How the points are laid out.", setter("shape"))
        counts = {n: (str(n), f"{n} classes") for n in range(2, len(CLASS_NAMES) + 1)}
        self.classes = Segments(counts, setter("classes"))
        self.new_data = button(
            "New Data", "Draw other points of this shape.", session.plane.new_data
        )
        self.brush = Choice(
            "Class to add", "The class of the points that you add.", setter("brush")
        )
        self.method = Segments(_METHODS, setter("method"))
        tip = "What the classifier is given. A line in other terms is a curve in the plane."
        self.terms = Choice("Features", tip, setter("terms"))
        self.terms.setObjectName("tour:terms")
        self.loss = Segments(LOSS_OPTIONS, setter("loss"), per_row=2)
        self.reg = NumberField("Penalty λ", REG_TIP, setter("reg"), slider=True, width=70)
        self.k = NumberField("k", K_TIP, setter("k"), whole=True, slider=True, width=70)
        self.metrics = Segments(METRIC_OPTIONS, setter("metric"))
        features = label("Features", "muted"), self.terms
        self._linear = group(column(*features, label("Loss", "muted"), self.loss, self.reg))
        self._knn = group(column(self.k, self.metrics))
        form = column(
            *(label("Points", "muted"), self.shape, label("Classes", "muted"), self.classes),
            *(self.new_data, label("A click adds", "muted"), self.brush),
            *(label("Classifier", "title"), self.method, self._linear, self._knn, None),
        )
        self.build([], (scrolling(group(form)), 1))
        self.watch(session.plane.options_changed)

    def _setter(self, name: str) -> Callable[[object], None]:
        return lambda value: self.session.plane.change(**{name: value})

    def refresh(self) -> None:
        options = self.session.plane.options
        self.setMinimumWidth(theme.px(165))
        self.shape.offer(_SHAPES, options.shape)
        self.classes.show_value(options.classes)
        brushes = {at: f"{MARK_SIGNS[at]} class {CLASS_NAMES[at]}" for at in range(options.classes)}
        self.brush.offer(brushes, options.brush)
        self.method.show_value(options.method)
        self.terms.offer(_TERMS, options.terms)
        self.loss.show_value(options.loss)
        self.reg.show_value(options.reg, scale=[0, *decades(1, 4, 1)])
        self.k.show_value(options.k, scale=range(1, 31))
        self.metrics.show_value(options.metric)
        self._linear.setVisible(options.method == "linear")
        self._knn.setVisible(options.method == "knn")
