"""Checks on what is read from an experiment, which may have been edited by hand."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array, Shape
from linviz.learn.base.errors import require_flag, require_number
from linviz.learn.data.picture_scale import Depth, Scale

Arrays = Callable[[str], Array | None]
"""Gives a stored array by its name, or None if there is none."""

_LONGEST_SIDE = 4_096


def _require(facts: dict[str, Any], name: str, low: float, high: float, whole: bool) -> None:
    """The upper limit is mostly huge, so a message names it only if the value is above it."""
    for limit in (np.inf, high):
        require_number(f"'{name}'", facts[name], low, limit, whole)


def number(facts: dict[str, Any], name: str, high: float = sys.float_info.max) -> float:
    _require(facts, name, 0, high, whole=False)
    return float(facts[name])


def whole(facts: dict[str, Any], name: str, low: int = 0, high: int = sys.maxsize) -> int:
    _require(facts, name, low, high, whole=True)
    return int(facts[name])


def flag(facts: dict[str, Any], name: str) -> bool:
    require_flag(f"'{name}'", facts[name])
    return bool(facts[name])


def text(facts: dict[str, Any], name: str) -> str:
    if not isinstance(facts[name], str):
        raise BadFileError(f"its '{name}' is not a text")
    return facts[name]


def class_names(facts: dict[str, Any]) -> tuple[str, ...]:
    names = facts["classes"]
    if not (isinstance(names, list | tuple) and names and all(isinstance(n, str) for n in names)):
        raise BadFileError("its 'classes' is not a list of names")
    return tuple(names)


def image_shape(facts: dict[str, Any]) -> Shape:
    sides = dict(zip(("height", "width", "channels"), facts["shape"], strict=True))
    height, width, channels = (whole(sides, name, 1, _LONGEST_SIDE) for name in sides)
    if channels not in (1, 3):
        raise BadFileError(f"its images claim {channels} channels")
    return height, width, channels


def scale(facts: dict[str, Any] | None) -> Scale | None:
    if facts is None:
        return None
    return Scale(Depth(whole(facts, "depth", 0, max(Depth))), whole(facts, "white", 1, 65_535))


def array(arrays: Arrays, name: str, shape: tuple[int, ...] | None, dtype: type) -> Array:
    values = arrays(name)
    if values is None:
        raise BadFileError(f"it lacks the array '{name}'")
    if shape is not None and values.shape != shape:
        raise BadFileError(f"the array '{name}' has the shape {values.shape}, not {shape}")
    if values.dtype.kind not in ("iuf" if issubclass(dtype, np.floating) else "iub"):
        raise BadFileError(f"the array '{name}' holds values of the type {values.dtype}")
    with np.errstate(over="ignore"):
        return values.astype(dtype, copy=False)


def finite(arrays: Arrays, name: str, shape: tuple[int, ...] | None, dtype: type) -> Array:
    values = array(arrays, name, shape, dtype)
    if not np.isfinite(values).all():
        raise BadFileError(f"the array '{name}' holds NaN or infinity")
    return values


def below(arrays: Arrays, name: str, shape: tuple[int, ...], limit: int) -> Array:
    values = array(arrays, name, shape, np.int64)
    if ((values < 0) | (values >= limit)).any():
        raise BadFileError(f"the array '{name}' has values outside 0 to {limit - 1}")
    return values
