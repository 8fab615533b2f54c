"""What can be chosen in the plane."""

from dataclasses import dataclass

from linviz.learn.base.errors import require_number
from linviz.learn.registry.choices import MAX_K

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
    """linear, network or knn"""
    terms: str = "plain"
    units: int = 12
    loss: str = "svm"
    reg: float = 0.001
    lr: float | None = None
    """None derives the learning rate from the points."""
    k: int = 3
    metric: str = "l2"

    def __post_init__(self) -> None:
        require_number("The number of hidden units", self.units, 1, MAX_UNITS, whole=True)
        require_number("The regularization λ", self.reg, 0, 1_000)
        if self.lr is not None:
            require_number("The learning rate", self.lr, 1e-6, 1_000)
        require_number("k", self.k, 1, MAX_K, whole=True)

    @property
    def trains(self) -> bool:
        """Whether the classifier has weights to learn."""
        return self.method != "knn"
