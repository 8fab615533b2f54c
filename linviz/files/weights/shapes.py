"""A file's arrays, checked against the open data set and made into a model."""

import numpy as np

from linviz.files.safe_pickle import text
from linviz.files.safety import BadFileError
from linviz.files.weights.names import Layer, Parts
from linviz.learn.base.arrays import Array, Floats
from linviz.learn.data.problem import Problem
from linviz.learn.linear import Linear
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.imported import ForeignWeights
from linviz.learn.runs.inputs import INPUTS, has_colour_order, to_channels_last

_NO_DEVIATION = 1e-6


def _numbers(values: Array, name: str) -> Floats:
    if values.dtype.kind not in "iuf" or not (np.abs(values.astype(float)) < 1e15).all():
        raise BadFileError(
            f"{name} holds NaN, infinity or something other than numbers. "
            "If training diverged, lower its learning rate"
        )
    return values.astype(np.float32)


def _shape(values: Array) -> str:
    return "×".join(map(str, values.shape)) or "one number"


def _rows(matrix: Floats, classes: int, size: int) -> Floats:
    """A row for each class or, for two classes, perhaps a single row."""
    counts = (classes, 1) if classes == 2 else (classes,)
    flat = np.atleast_2d(matrix)
    for rows in (flat.reshape(len(flat), -1), flat.reshape(-1, flat.shape[-1]).T):
        if len(rows) in counts and rows.shape[1] in (size, size + 1):
            return rows
    raise BadFileError(
        f"its matrix is {_shape(matrix)}, but the open data set needs "
        f"{classes}×{size}, or {size + 1}×{classes} with the bias in the last row"
    )


def _linear(layer: Layer, classes: int, size: int) -> Linear:
    rows = _rows(_numbers(layer.weights, "W"), classes, size)
    b = np.zeros(len(rows), np.float32) if layer.bias is None else _numbers(layer.bias, "b").ravel()
    if rows.shape[1] > size:
        b = rows[:, size]
    elif len(b) != len(rows):
        raise BadFileError(f"b has {len(b):,} values, and {len(rows):,} are needed")
    W = np.ascontiguousarray(rows[:, :size])
    if len(W) < classes:  # The softmax of (−s/2, +s/2) is the sigmoid of s.
        return Linear(np.vstack([-W, W]) / 2, np.hstack([-b, b]) / 2)
    return Linear(W, b)


def _model(problem: Problem, parts: Parts) -> Linear:
    if len(layers := parts.layers) > 1:
        listed = ", ".join(f"{layer.name[:40]} {_shape(layer.weights)}" for layer in layers[:4])
        raise BadFileError(
            f"it holds {len(layers)} layers of weights ({listed}{', …' * (len(layers) > 4)}), "
            "like a deeper network, and linviz shows a single linear layer. Save one that takes "
            "the flattened images, as in numpy.savez('weights.npz', W=W, b=b)"
        )
    model = _linear(layers[0], len(problem.classes), problem.vectors.shape[1])
    listed_classes = parts.extras.get("classes", np.empty(0))
    names = [text(name) for name in listed_classes.ravel().tolist()]
    if listed_classes.dtype.kind in "SU" and sorted(names) == sorted(problem.classes):
        order = [names.index(name) for name in problem.classes]
        return Linear(model.W[order], model.b[order])
    return model


def _statistic(problem: Problem, values: Array, name: str, channels_first: bool) -> Floats:
    """One value for each input, from one for all, one for each channel or one for each input."""
    values, size = _numbers(values, name), problem.vectors.shape[1]
    height, width, channels = problem.dataset.shape
    colour = has_colour_order(problem)
    if values.size == 1 or (colour and values.size == channels):
        return np.tile(values.ravel(), size // values.size)
    if values.size != size:
        per_channel = f", {channels}" * colour
        raise BadFileError(
            f"{name} has {values.size:,} values, and 1{per_channel} or {size:,} are needed"
        )
    last, first = (height, width, channels), (channels, height, width)
    if last != first and values.shape[-3:] in (last, first):  # Its shape tells its order.
        channels_first = colour and values.shape[-3:] == first
    return to_channels_last(values.ravel(), channels) if channels_first else values.ravel()


def _scalers(problem: Problem, extras: dict[str, Array], channels_first: bool) -> dict[str, Scaler]:
    """The file's own preprocessing. Statistics of at most 1 may be those of x/255."""
    spread = "scale" if "scale" in extras else "std"
    mean, scale = (
        _statistic(problem, extras.get(name, np.array(default)), name, channels_first)
        for name, default in (("mean", 0), (spread, 1))
    )
    if spread == "std":  # As in scikit-learn, an input that never varies is left unscaled.
        scale = np.where(np.abs(scale) < _NO_DEVIATION, np.float32(1), scale)
    if (scale <= 1e-9).any():
        raise BadFileError(f"{spread} must be positive")
    scalers = {"own": Scaler(mean, scale)}
    if "features" not in extras and max(np.abs(mean).max(), scale.max()) <= 1.001:
        scalers["own-unit"] = Scaler(255 * mean, 255 * scale)
    return scalers


def fit_to(problem: Problem, parts: Parts) -> ForeignWeights:
    extras = parts.extras
    features = text(extras["features"].ravel()[0]) if "features" in extras else None
    if features not in (None, problem.representation.name):
        raise BadFileError(
            f"these weights are for the features '{features}'. Switch to those first"
        )
    model = _model(problem, parts)
    # Only linviz's own exports name their features, and those have channels last.
    orders = (False, True) if has_colour_order(problem) and not features else (False,)
    own: dict[tuple[str, bool], Scaler] = {}
    if extras.keys() & {"mean", "std", "scale"}:
        for first in orders:
            own |= {(name, first): s for name, s in _scalers(problem, extras, first).items()}
    elif "preprocessing" in extras:
        name = text(extras["preprocessing"].ravel()[0]).strip().lower()
        if name not in INPUTS:
            raise BadFileError(f"its preprocessing '{name[:40]}' is not one of {', '.join(INPUTS)}")
        own = {(name, first): INPUTS[name].scaler(problem) for first in orders}
    return ForeignWeights(model, own, parts.unused)
