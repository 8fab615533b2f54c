"""A file's arrays, checked against the open data set and made into a model."""

from dataclasses import replace
from itertools import product

import numpy as np

from linviz.files.safe_pickle import text
from linviz.files.safety import BadFileError
from linviz.files.weights.names import Layer, Parts
from linviz.learn.base.arrays import Array, Floats
from linviz.learn.data.problem import Problem
from linviz.learn.linear import Linear
from linviz.learn.network import Network
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.imported import ForeignWeights
from linviz.learn.runs.inputs import INPUTS, has_colour_order, to_channels_last
from linviz.learn.runs.settings import MAX_HIDDEN, MIN_HIDDEN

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


def with_bias_first(problem: Problem, parts: Parts) -> Parts | None:
    """If a single matrix holds the bias, the parts with its first values taken as the bias."""
    if len(parts.layers) > 1:
        return None
    layer, size = parts.layers[0], problem.vectors.shape[1]
    rows = _rows(layer.weights, len(problem.classes), size)
    moved = replace(layer, weights=np.roll(rows, -1, axis=1))
    return replace(parts, layers=[moved]) if rows.shape[1] > size else None


def _described(layers: list[Layer]) -> str:
    listed = ", ".join(f"{layer.name[:40]} {_shape(layer.weights)}" for layer in layers[:4])
    return f"{len(layers)} layers of weights ({listed}{', …' * (len(layers) > 4)})"


def _network(layers: list[Layer], classes: int, size: int) -> Network:
    """Both matrices have a row for each output, as in PyTorch, or a column, as in the course."""
    outputs = (classes, 1) if classes == 2 else (classes,)
    for (first, second), axes in product((layers, layers[::-1]), ((0, 1), (1, 0))):
        if first.weights.ndim == second.weights.ndim == 2:
            W1, W2 = (layer.weights.transpose(axes) for layer in (first, second))
            if W1.shape[1] == size and W2.shape[1] == len(W1) and len(W2) in outputs:
                break
    else:
        raise BadFileError(
            f"it holds {_described(layers)}, but a network for the open data set needs W1 of "
            f"{size}×H and W2 of H×{classes}, or both transposed"
        )
    if not MIN_HIDDEN <= len(W1) <= MAX_HIDDEN:
        raise BadFileError(
            f"it has {len(W1):,} hidden units, and linviz shows {MIN_HIDDEN} to {MAX_HIDDEN}"
        )
    below = _linear(replace(first, weights=W1), len(W1), size)
    above = _linear(replace(second, weights=W2), classes, len(W1))
    return Network(below.W, below.b, above.W, above.b)


def _model(problem: Problem, parts: Parts) -> Linear | Network:
    layers, classes, size = parts.layers, len(problem.classes), problem.vectors.shape[1]
    if len(layers) > 2:
        raise BadFileError(
            f"it holds {_described(layers)}, like a deeper network, and linviz shows one or two. "
            "Save a model that takes the flattened images, as in "
            "numpy.savez('weights.npz', W1=W1, b1=b1, W2=W2, b2=b2)"
        )
    model = _network(layers, classes, size) if layers[1:] else _linear(layers[0], classes, size)
    listed_classes = parts.extras.get("classes", np.empty(0))
    names = [text(name) for name in listed_classes.ravel().tolist()]
    if listed_classes.dtype.kind in "SU" and sorted(names) == sorted(problem.classes):
        order = [names.index(name) for name in problem.classes]
        last_layer = list(model.parameters.items())[-2:]
        return type(model)(**model.parameters | {name: v[order] for name, v in last_layer})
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
