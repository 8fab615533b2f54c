"""The models that can be chosen, each with the rule for its defaults. docs/maths.md has those."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from linviz.learn.base.model import Model
from linviz.learn.linear import Linear
from linviz.learn.network import Network

Shapes = dict[str, tuple[int, ...]]

_FIRST_SCORES = 0.003
"""The typical size of a score before training: small enough for the first-loss check to hold."""
_FIRST_ACTIVITY = 0.055
"""The same for a hidden unit's input."""


@dataclass(frozen=True)
class Scales:
    """What has been measured of a problem, and what its features and its loss call for."""

    inputs: int
    squared_norm: float
    variance: float
    input_curvature: float
    loss_curvature: float
    margin: float
    reg_factor: float
    rate_factor: float


@dataclass(frozen=True)
class Defaults:
    reg: float
    curvature: float
    """Of the data loss. A step is stable while the learning rate is below about its inverse."""
    init: float


def _linear_defaults(s: Scales) -> Defaults:
    return Defaults(
        reg=s.reg_factor * s.variance * s.loss_curvature,
        # The bias has an input of 1, so there is some curvature even if all images are alike.
        curvature=s.loss_curvature * max(s.input_curvature / s.rate_factor, 1.0),
        init=_FIRST_SCORES * s.margin / math.sqrt(max(s.squared_norm, 1.0)),
    )


def _network_defaults(s: Scales) -> Defaults:
    """Two layers share any scale of the inputs or the margin, so each gets its square root."""
    typical_input = math.sqrt(max(s.squared_norm, 1.0) / s.inputs)
    curvature = s.loss_curvature * s.margin**0.5 * max(1.6 * math.sqrt(s.input_curvature), 4.0)
    return Defaults(
        reg=3e-4 * math.sqrt(s.variance) * s.loss_curvature * s.margin**0.5,
        curvature=curvature,
        init=_FIRST_ACTIVITY * math.sqrt(s.margin / (s.inputs * typical_input)),
    )


@dataclass(frozen=True)
class ModelKind:
    make: type[Model]
    title: str
    tooltip: str
    formula: str
    shapes: Callable[[int, int, int], Shapes]
    """The shape of each parameter, for D inputs, H hidden units and C classes."""
    defaults: Callable[[Scales], Defaults] = _linear_defaults
    steps: int = 1_200
    """A default run takes whole epochs, and at least this many steps."""
    init_factors: Callable[[int, int], dict[str, float]] = lambda D, H: {}
    """Some weights start with this multiple of the initial scale."""
    has_hidden_units: bool = False


MODELS = {
    "linear": ModelKind(
        Linear,
        "Linear",
        "One template for each class.",
        "Wx + b",
        shapes=lambda D, H, C: {"W": (C, D), "b": (C,)},
    ),
    "network": ModelKind(
        Network,
        "Network",
        "A layer of hidden units, each with its own template, under the linear classifier.",
        "W₂·max(0, W₁x + b₁) + b₂",
        shapes=lambda D, H, C: {"W1": (H, D), "b1": (H,), "W2": (C, H), "b2": (C,)},
        defaults=_network_defaults,
        steps=2_400,
        # Each layer's weights shrink with the root of the number of its inputs.
        init_factors=lambda D, H: {"W2": 5.5 * math.sqrt(D / H)},
        has_hidden_units=True,
    ),
}
