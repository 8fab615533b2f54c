"""Scenes as JSON facts and named arrays. Their type annotations say what a file may hold."""

import dataclasses
import math
from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from linviz.files.experiments import fields
from linviz.files.experiments.bundle import Facts
from linviz.files.experiments.fields import Arrays
from linviz.files.experiments.scene import MAX_SCENES, Scene
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array, Bytes, Floats, Ints

_annotations = cache(get_type_hints)


def scene_records(scenes: Sequence[Scene]) -> tuple[list[Facts], dict[str, Array]]:
    """In the facts, each array is replaced by its name."""
    arrays: dict[str, Array] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"scenes/{len(arrays)}"] = value
            return name
        if dataclasses.is_dataclass(value):
            value = {own.name: getattr(value, own.name) for own in dataclasses.fields(value)}
        if isinstance(value, dict):
            return {key: plain(own) for key, own in value.items()}
        return [plain(own) for own in value] if isinstance(value, tuple | list) else value

    return plain(list(scenes)), arrays


def scenes_from(facts: Facts, arrays: Arrays) -> tuple[Scene, ...]:
    stored = facts.get("scenes", [])
    if isinstance(stored, list) and len(stored) > MAX_SCENES:
        raise BadFileError(f"it has {len(stored):,} scenes, and the limit is {MAX_SCENES}")
    return _read(tuple[Scene, ...], stored, "scenes", arrays)


def _read(kind: Any, value: Any, name: str, arrays: Arrays) -> Any:
    """The value as that kind. A field that is missing gets its default, if it has one."""
    container, inner = get_origin(kind), get_args(kind)
    if container in (Union, UnionType):
        kinds = [own for own in inner if _could_be(own, value)]
        if kinds:
            return _read(kinds[0], value, name, arrays)
    elif not _could_be(kind, value):
        pass
    elif kind in (Bytes, Ints):
        return fields.array(arrays, value, None, np.uint8 if kind == Bytes else np.intp)
    elif kind == Floats:
        wide = getattr(arrays(value), "dtype", None) == np.float64
        return fields.finite(arrays, value, None, np.float64 if wide else np.float32)
    elif container is dict:
        return {key: _read(inner[1], own, key, arrays) for key, own in value.items()}
    elif container is tuple:
        each = [inner[0]] * len(value) if inner[-1] is ... else inner
        if len(each) == len(value):
            return tuple(_read(*pair, name, arrays) for pair in zip(each, value, strict=True))
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        for own in dataclasses.fields(kind):
            if own.name not in value and own.default is own.default_factory is dataclasses.MISSING:
                raise BadFileError(f"a scene lacks '{own.name}'")
        known = _annotations(kind).items()
        return kind(**{n: _read(own, value[n], n, arrays) for n, own in known if n in value})
    else:
        return float(value) if kind is float else value
    raise BadFileError(f"a scene has a bad value for '{name}'")


def _could_be(kind: Any, value: Any) -> bool:
    if kind in (Bytes, Floats, Ints):
        return isinstance(value, str)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    if kind is int:
        return type(value) is int and abs(value) < 2**63
    if kind in (bool, str, NoneType):
        return type(value) is kind
    return isinstance(value, list if get_origin(kind) is tuple else dict)
