"""What can be chosen in the plane."""

from dataclasses import dataclass

from linviz.learn.base.errors import require_choice, require_number
from linviz.learn.plane.points import SHAPES, TERMS
from linviz.learn.registry.choices import MAX_K, METRICS
from linviz.learn.registry.losses import LOSSES

CLASS_NAMES = "ABCDE"
MAX_UNITS = 16


@dataclass(frozen=True)
class Options:
    shape: str = "blobs"
    classes: int = 3
    seed: int = 0
    brush: int = 0
    """The class that a click adds."""
    method: str = "linear"

    terms: str = "plain"
    units: int = 12
    loss: str = "svm"
    reg: float = 0.001
    lr: float | None = None
    """None derives the learning rate from the points."""
    k: int = 3
    metric: str = "l2"

    def __post_init__(self) -> None:
        require_choice("The shape", self.shape, SHAPES)
        require_choice("The classifier", self.method, ("linear", "network", "knn"))
        require_choice("The features", self.terms, TERMS)
        require_choice("The loss", self.loss, LOSSES)
        require_choice("The metric", self.metric, METRICS)
        require_number("The number of classes", self.classes, 2, len(CLASS_NAMES), whole=True)
        require_number("The class to add", self.brush, 0, len(CLASS_NAMES) - 1, whole=True)
        require_number("The seed", self.seed, 0, 2**31, whole=True)
        require_number("The number of hidden units", self.units, 1, MAX_UNITS, whole=True)
        require_number("The regularization λ", self.reg, 0, 1_000)
        if self.lr is not None:
            require_number("The learning rate", self.lr, 1e-6, 1_000)
        require_number("k", self.k, 1, MAX_K, whole=True)

    @property
    def trains(self) -> bool:
        """Whether the classifier has weights to learn."""
        return self.method != "knn"
