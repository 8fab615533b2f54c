"""What a plot is given to draw: lines, and round values for its axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from linviz.learn.base.arrays import Array

Ticks = list[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class Line:
    x: Array
    y: Array
    colour: str
    name: str = ""
    """A line that has a name is listed in the legend."""
    width: float = 2
    dashed: bool = False
    dots: int = 0
    """The size of a dot at each point."""
    pairs: bool = False
    """Draws separate segments: from the first point to the second, the third to the fourth…"""


@dataclass
class PlotContent:
    """All that a plot has been given. The y axes run from their first tick to their last."""

    span: tuple[float, float] = (0, 1)
    x: Ticks = field(default_factory=list)
    y: Ticks = field(default_factory=list)
    right: Ticks = field(default_factory=list)
    x_title: str = ""
    lines: Sequence[Line] = ()
    levels: Sequence[tuple[float, str]] = ()
    message: str = ""
    """Why there is nothing to draw."""


def round_ticks(low: float, high: float, count: int, style: str = ",.10g") -> Ticks:
    """About `count` round values, the first at or below `low` and the last at or above `high`."""
    span = max(high - low, abs(high) * 1e-6)
    span = span if span > 1e-300 else 1.0  # A fraction of anything smaller may round to zero.
    unit = 10.0 ** math.floor(math.log10(span / count))
    step = next(unit * lead for lead in (1, 2, 5, 10) if unit * lead * count >= span * 0.999)
    first = math.floor(low / step + 1e-9)
    values = [step * n for n in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]
    return [(value, format(value, ".3g" if abs(value) >= 1e7 else style)) for value in values]


def ticks_within(low: float, high: float, count: int, style: str = ",.10g") -> Ticks:
    """Round values, for an axis that runs from exactly `low` to exactly `high`."""
    high = high if high > low else low + 1
    inside = [tick for tick in round_ticks(low, high, count, style) if low <= tick[0] <= high]
    return [(low, ""), *inside, (high, "")]
