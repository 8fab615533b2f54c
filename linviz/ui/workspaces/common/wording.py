"""Words that several panes use."""

from linviz.learn.registry.choices import METRICS
from linviz.learn.registry.losses import LOSSES
from linviz.state.session import Session

METRIC_OPTIONS = {
    "l1": (METRICS["l1"], "Distance is the sum of the absolute differences."),
    "l2": (METRICS["l2"], "Distance is the root of the sum of the squared differences."),
}
LOSS_OPTIONS = {name: (kind.title, kind.tooltip) for name, kind in LOSSES.items()}
STRONGEST_UNITS = "each class's most influential hidden unit"
K_TIP = "How many of the nearest neighbours vote."
REG_TIP = (
    "Regularization: the weight λ of the penalty λ·ΣW². More of it gives smaller, smoother weights."
)


def no_data(session: Session) -> str:
    if session.data.loading.busy or session.data.card is None:
        return "Opening the images…"
    if session.data.card.location.needs_download:
        return f"This needs {session.data.card.name}. Choose it at the top left to download it."
    return "This needs the experiment's images. Use File > Locate Data to say where they are."


def count_of(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
