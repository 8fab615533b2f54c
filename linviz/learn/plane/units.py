"""What the hidden units of the plane's network do."""

import numpy as np

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.network import Network
from linviz.learn.plane.points import lift


def unit_inputs(network: Network, places: Floats, terms: str) -> Floats:
    """W₁x + b₁ at each place (… × 2). It is 0 on a unit's line, and positive where it fires."""
    return lift(places, terms) @ network.W1.T + network.b1


def favoured_classes(network: Network) -> Ints:
    """For each unit, the class that has the largest weight on it."""
    return np.argmax(network.W2, axis=0)


def is_zero(network: Network) -> bool:
    """Whether all but b₂ is zero, which no gradient step can change."""
    return not (network.W1.any() or network.b1.any() or network.W2.any())
