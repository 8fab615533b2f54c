"""Weights as files: linviz's own for use in NumPy, and a student's to be looked at in linviz."""

from pathlib import Path

import numpy as np

from linviz.files.safety import reading, writing
from linviz.files.weights.formats import holds_weights, read_arrays
from linviz.files.weights.names import find_parts
from linviz.files.weights.shapes import fit_to, with_bias_first
from linviz.learn.base.model import Model
from linviz.learn.data.problem import Problem
from linviz.learn.runs.imported import ForeignWeights, imported_run, is_clearly_better, try_readings
from linviz.learn.runs.run import Run
from linviz.wording.weights import run_note

__all__ = ["holds_weights", "open_weights", "read_weights", "write_weights"]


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


def open_weights(path: Path, problem: Problem) -> ForeignWeights:
    """The model in a file, and what the file says about the input that it expects."""
    with reading(path):
        parts = find_parts(read_arrays(path))
        weights = fit_to(problem, parts)
        if other_parts := with_bias_first(problem, parts):
            other = fit_to(problem, other_parts)
            return other if is_clearly_better(problem, other, weights) else weights
        return weights


def read_weights(path: Path, problem: Problem) -> Run:
    """The weights in a file as a run, under their most plausible reading."""
    weights = open_weights(path, problem)
    best = try_readings(problem, weights)[0]
    return imported_run(path.name, problem, best, run_note(path.name, best, weights.unused))
