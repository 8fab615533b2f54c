"""What the figures of the plane have in common."""

from linviz.learn.plane.options import CLASS_NAMES
from linviz.learn.plane.points import TERMS
from linviz.learn.registry.choices import METRICS
from linviz.learn.registry.losses import LOSSES
from linviz.state.plane import PlaneState
from linviz.ui.figures.key import Swatch
from linviz.ui.workspaces.common.wording import count_of
from linviz.ui.workspaces.plane.marks import MARK_SIGNS


def about_plane(plane: PlaneState, detail: str = "") -> str:
    options = plane.options
    parts = [f"kNN, {METRICS[options.metric]}, k = {options.k}"]
    if options.trains:
        network = f"Network of {count_of(options.units, 'unit')}"
        model = "Linear" if options.method == "linear" else network
        parts = [f"{model} on {', '.join(TERMS[options.terms])}"]
        parts += [f"{LOSSES[options.loss].title}, λ = {options.reg:g}", f"step {plane.steps:,}"]
    return " · ".join(filter(None, [*parts, detail]))


def class_key(plane: PlaneState) -> list[Swatch]:
    return [
        Swatch(f"class {CLASS_NAMES[at]}", f"series{at}", MARK_SIGNS[at])
        for at in range(plane.options.classes)
    ]
