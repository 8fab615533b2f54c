"""Weights as files: linviz's own for use in NumPy, and a student's to be looked at in linviz."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np

from linviz.files.npy import Npz, open_npy
from linviz.files.readers.npz import holds_images
from linviz.files.safety import BadFileError, reading, writing
from linviz.learn.base.arrays import Array
from linviz.learn.base.model import Model
from linviz.learn.data.problem import Problem
from linviz.learn.linear import Linear
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.imported import WeightsReading, best_reading, imported_run
from linviz.learn.runs.run import Run
from linviz.wording.runs import guessed_reading

_WEIGHT_NAMES = ("w", "weights", "weight", "coef", "coef_")
_BIAS_NAMES = ("b", "bias", "biases", "intercept", "intercept_")


def write_weights(path: Path, run: Run, model: Model, classes: tuple[str, ...]) -> None:
    with writing(path) as file:
        np.savez(
            file,
            allow_pickle=False,
            **model.parameters,
            mean=run.scaler.mean,
            scale=run.scaler.scale,
            class_names=np.array(classes),
            image_shape=np.array(run.representation.shape),
            features=np.array(run.representation.name),
        )


def holds_weights(path: Path) -> bool:
    """Whether a file that the user opens is a weight matrix rather than a data set."""
    if path.suffix.lower() != ".npz":
        return path.suffix.lower() == ".npy"
    with reading(path), ZipFile(path) as archive:
        names = Npz(archive).names
        return (len(names) == 1 or bool(set(names) & set(_WEIGHT_NAMES))) and not holds_images(
            names
        )


def _arrays(path: Path) -> dict[str, Array]:
    if path.suffix.lower() == ".npy":
        with path.open("rb") as stream:
            return {"w": open_npy(stream, path.stat().st_size).whole()}
    with ZipFile(path) as archive:
        stored = Npz(archive)
        if len(stored.names) == 1:
            return {"w": stored[stored.names[0]]}
        wanted = (*_WEIGHT_NAMES, *_BIAS_NAMES, "mean", "scale", "features")
        return {name: stored[name] for name in stored.names if name in wanted}


def _numbers(values: Array, name: str, count: int | None = None) -> Array:
    if values.dtype.kind not in "iuf" or not (np.abs(values) < 1e15).all():
        raise BadFileError(f"{name} holds NaN, infinity or something other than numbers")
    if count is not None and values.size != count:
        raise BadFileError(f"{name} has {values.size:,} values, and {count:,} are needed")
    return (values if count is None else values.ravel()).astype(np.float32)


def _model(arrays: dict[str, Array], classes: int, size: int) -> Linear:
    name = next((name for name in _WEIGHT_NAMES if name in arrays), None)
    if name is None:
        raise BadFileError("it has no array named W")
    matrix = _numbers(arrays[name], "W")
    fitting = ((classes, size), (classes, size + 1))
    rows = matrix if matrix.shape in fitting else matrix.T
    if rows.shape not in fitting:
        raise BadFileError(
            f"its matrix is {'×'.join(map(str, matrix.shape))}, but the open data set needs "
            f"{classes}×{size}, or {size + 1}×{classes} with the bias in the last row"
        )
    given = next((arrays[name] for name in _BIAS_NAMES if name in arrays), np.zeros(classes))
    bias = rows[:, size] if rows.shape[1] > size else _numbers(given, "b", classes)
    return Linear(np.ascontiguousarray(rows[:, :size]), bias)


def read_weights(path: Path, problem: Problem) -> Run:
    with reading(path):
        arrays, size = _arrays(path), problem.vectors.shape[1]
        features = str(arrays.get("features", problem.representation.name))
        if features != problem.representation.name:
            raise BadFileError(
                f"these weights are for the features '{features}'. Switch to those first"
            )
        model, scaler = _model(arrays, len(problem.classes), size), None
        if "mean" in arrays:
            scale = _numbers(arrays.get("scale", np.ones(size)), "scale", size)
            if (scale <= 1e-9).any():
                raise BadFileError("scale must be positive")
            scaler = Scaler(_numbers(arrays["mean"], "mean", size), scale)
    if scaler is not None:
        note = f"{path.name} was read with its own preprocessing."
        return imported_run(path.name, problem, WeightsReading(model, scaler), note)
    guess = best_reading(problem, model)
    return imported_run(path.name, problem, guess, guessed_reading(path.name, guess))
