"""The inputs that weights from elsewhere may expect: more kinds than linviz trains with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Floats
from linviz.learn.data.problem import Problem
from linviz.learn.features.pixels import Pixels
from linviz.learn.preprocess import LEAST_DEVIATION, Scaler
from linviz.learn.registry.choices import PREPROCESSINGS

CHANNEL_ORDERS = ("last", "first")


@dataclass(frozen=True)
class InputKind:
    title: str
    scaler: Callable[[Problem], Scaler]
    rarity: float
    """How much better than a common kind it has to fit, in units of loss, to be preferred."""


def has_colour_order(problem: Problem) -> bool:
    return isinstance(problem.representation, Pixels) and problem.dataset.shape[2] > 1


def to_channels_last(values: Floats, channels: int) -> Floats:
    """Rows that list all red values, then all green, then all blue, rearranged pixel by pixel."""
    return values.reshape(*values.shape[:-1], channels, -1).swapaxes(-1, -2).reshape(values.shape)


def to_channels_first(values: Floats, channels: int) -> Floats:
    return to_channels_last(values, values.shape[-1] // channels)


def _over_255(scaler: Scaler) -> Scaler:
    return Scaler(scaler.mean, 255 * scaler.scale)


def _by_channel(problem: Problem) -> Scaler:
    channels = problem.dataset.shape[2] if has_colour_order(problem) else 1
    pixels = problem.scaler("standardize")
    means, deviations = pixels.mean.reshape(-1, channels), pixels.scale.reshape(-1, channels)
    variance = np.square(deviations).mean(axis=0) + means.var(axis=0)
    deviation = np.maximum(np.sqrt(variance), LEAST_DEVIATION)
    return Scaler(np.tile(means.mean(axis=0), len(means)), np.tile(deviation, len(means)))


def _as_in_training(name: str, rarity: float) -> InputKind:
    return InputKind(PREPROCESSINGS[name], lambda problem: problem.scaler(name), rarity)


INPUTS = {
    "mean": _as_in_training("mean", 0.0),
    "unit": InputKind("Divide by 255", lambda problem: _over_255(problem.scaler("none")), 0.002),
    "standardize": _as_in_training("standardize", 0.004),
    "range": _as_in_training("range", 0.006),
    "none": _as_in_training("none", 0.008),
    "unit-mean": InputKind(
        "Subtract the mean image, divide by 255",
        lambda problem: _over_255(problem.scaler("mean")),
        0.015,
    ),
    "channel": InputKind("Standardize each channel", _by_channel, 0.015),
}
