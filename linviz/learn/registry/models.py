"""The models that can be chosen."""

from collections.abc import Callable
from dataclasses import dataclass

from linviz.learn.base.model import Model
from linviz.learn.linear import Linear

Shapes = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class ModelKind:
    make: type[Model]
    title: str
    tooltip: str
    formula: str
    shapes: Callable[[int, int], Shapes]
    """The shape of each parameter, for D inputs and C classes."""
    rate_factor: float = 1.0
    """The default learning rate, relative to that of the linear classifier."""


MODELS = {
    "linear": ModelKind(
        Linear,
        "Linear",
        "One template for each class.",
        "Wx + b",
        shapes=lambda D, C: {"W": (C, D), "b": (C,)},
    ),
}
