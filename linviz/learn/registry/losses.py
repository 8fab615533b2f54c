"""The losses that can be chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from linviz.learn.base.errors import LinvizError, require_choice
from linviz.learn.losses import Loss, Softmax, Svm

_SMALLEST_MARGIN = 1e-30


@dataclass(frozen=True)
class LossKind:
    make: Callable[..., Loss]
    """The loss's class."""
    title: str
    tooltip: str
    at_equal_scores: str = ""
    """The loss when all scores are equal, as a formula in {classes} and {delta}."""
    has_margin: bool = False
    """Whether `make` takes the margin Δ."""
    gives_probabilities: bool = False
    """Whether the window shows its scores as softmax probabilities."""
    curvature: Callable[[int, float], float] = lambda classes, delta: 1.0
    """How sharply the loss bends, relative to softmax, given the number of classes and Δ. The
    default learning rate is divided by this, and the default λ is multiplied by it."""
    rate_factors: Mapping[str, float] = field(default_factory=dict)
    """A further factor on the default learning rate, by the name of the representation."""
    plane_rate_factor: float | None = None
    """A factor on the 2D plane's learning rate. None derives it from `curvature`."""


def _svm_curvature(classes: int, delta: float) -> float:
    """Every class inside the margin adds to the gradient, and a smaller Δ needs smaller steps."""
    # Refused here, when a run is planned, so that an experiment that holds such a Δ still opens.
    if delta < _SMALLEST_MARGIN:
        raise LinvizError(
            f"The margin Δ = {delta:.3g} is too small to train with in 32-bit numbers. "
            f"Use 0, or at least {_SMALLEST_MARGIN:g}."
        )
    return (1 + classes / 3) / delta


LOSSES = {
    "softmax": LossKind(
        Softmax,
        "Softmax",
        "Cross-entropy: minus the log of the true class's probability.",
        at_equal_scores="log {classes}",
        gives_probabilities=True,
    ),
    "svm": LossKind(
        Svm,
        "SVM",
        "Hinge loss: the true class should lead every other by the margin Δ.",
        at_equal_scores="({classes} − 1)·{delta:g}",
        has_margin=True,
        curvature=_svm_curvature,
        # The SVM fits the noise in pixels sooner than softmax. A lower rate keeps templates smooth.
        rate_factors={"pixels": 0.4},
        plane_rate_factor=0.4,
    ),
}


def make_loss(name: str, delta: float = 1.0) -> Loss:
    require_choice("The loss", name, LOSSES)
    kind = LOSSES[name]
    return kind.make(delta) if kind.has_margin else kind.make()
