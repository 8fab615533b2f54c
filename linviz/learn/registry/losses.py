"""The losses that can be chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from linviz.learn.base.errors import require_choice
from linviz.learn.losses import Loss, Softmax, Svm


@dataclass(frozen=True)
class LossKind:
    make: Callable[..., Loss]
    title: str
    tooltip: str
    at_equal_scores: str = ""
    """The loss when all scores are equal, as a formula in {classes} and {delta}."""
    has_margin: bool = False
    """Whether `make` takes the margin Δ."""
    has_kinks: bool = False
    """Whether the gradient jumps somewhere, as the hinge's does at the margin."""
    gives_probabilities: bool = False
    curvature: Callable[[int, float], float] = lambda classes, delta: 1.0
    """How sharply it bends, relative to softmax. The default learning rate is divided by this, and
    the default λ is multiplied by it."""
    rate_factors: Mapping[str, float] = field(default_factory=dict)
    """A further factor on the default learning rate, by the name of the representation."""
    plane_rate_factor: float = 1.5
    """The learning rate in the 2D plane, as a multiple of 1 / curvature of its points."""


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
        has_kinks=True,
        # The hinge pushes on every class inside the margin, and the harder the narrower that is.
        curvature=lambda classes, delta: (1 + classes / 3) / delta,
        # It fits the noise in pixels sooner, and a slower run keeps its templates smooth.
        rate_factors={"pixels": 0.4},
        plane_rate_factor=0.4,
    ),
}


def make_loss(name: str, delta: float = 1.0) -> Loss:
    require_choice("The loss", name, LOSSES)
    kind = LOSSES[name]
    return kind.make(delta) if kind.has_margin else kind.make()
