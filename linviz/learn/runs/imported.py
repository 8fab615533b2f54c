"""Weights that were trained elsewhere, as a run of a single state."""

import numpy as np

from linviz.learn.base.arrays import evenly
from linviz.learn.data.problem import Problem
from linviz.learn.fast.folded import scores_of
from linviz.learn.features import Pixels
from linviz.learn.linear import Linear, predict
from linviz.learn.preprocess import PREPROCESSINGS, Scaler
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Plan, Settings
from linviz.learn.runs.training import TRAIN_SAMPLE, Snapshot, evaluate

_CLEARLY_BETTER = 0.005


def _readings(problem: Problem, model: Linear) -> list[tuple[str, Linear]]:
    """The ways in which a row of weights may follow the pixels."""
    height, width, channels = problem.dataset.shape
    if not isinstance(problem.representation, Pixels) or channels == 1:
        return [("", model)]
    planes = model.weights.reshape(-1, channels, height * width).swapaxes(1, 2)
    reordered = Linear(planes.reshape(model.weights.shape), model.bias)
    return [("", model), (", one colour plane after another", reordered)]


def imported_run(name: str, problem: Problem, model: Linear, scaler: Scaler | None) -> Run:
    """A bare matrix does not say what input it expects, so the training images are asked.

    The course's preprocessing is assumed unless another reading does clearly better.
    """
    rows = evenly(problem.split.train, 2 * TRAIN_SAMPLE)
    preprocessing, note = "mean", f"{name} was read with its own preprocessing."
    if scaler is None:
        best = -1.0
        for order, reading in _readings(problem, model):
            for kind in ("mean", "standardize", "range", "none"):
                scores = scores_of(reading, problem.scaler(kind), problem.vectors, rows)
                accuracy = float((predict(scores) == problem.labels[rows]).mean())
                if accuracy > best + _CLEARLY_BETTER:
                    best, preprocessing, model = accuracy, kind, reading
                    note = (
                        f"{name} names no preprocessing. It was read with the one that suits the "
                        f"training images best: “{PREPROCESSINGS[kind]}”{order}."
                    )
        scaler = problem.scaler(preprocessing)
    settings = Settings(reg=0.0, preprocessing=preprocessing)
    loss = settings.loss_function
    scores = scores_of(model, scaler, problem.vectors, rows)
    data_loss = float(np.mean(loss.values(scores, problem.labels[rows])))
    plan = Plan(reg=0.0, lr=0.0, init=0.0, batch=len(rows), steps=0, steps_per_epoch=1)
    run = Run(
        name, settings, plan, problem.split.settings, problem.representation, scaler, note=note
    )
    evaluation = evaluate(problem, scaler, loss, model)
    run.history.record(Snapshot(0, model, data_loss, 0.0, evaluation, "imported"))
    return run
