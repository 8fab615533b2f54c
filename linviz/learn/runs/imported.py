"""Weights that were trained elsewhere, as a run with a single state."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Ints, evenly
from linviz.learn.data.problem import Problem
from linviz.learn.fast.folded import scores_of
from linviz.learn.features.pixels import Pixels
from linviz.learn.linear import Linear, predict
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.defaults import Plan
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import TRAIN_SAMPLE, Snapshot, evaluate

_CLEARLY_BETTER = 0.005


@dataclass(frozen=True, eq=False)
class WeightsReading:
    """One way to apply imported weights to the images."""

    model: Linear
    scaler: Scaler
    preprocessing: str = "mean"
    channels_first: bool = False
    """Whether the file listed all red weights, then all green, then all blue."""


def _sample(problem: Problem) -> Ints:
    return evenly(problem.split.train, 2 * TRAIN_SAMPLE)


def best_reading(problem: Problem, model: Linear) -> WeightsReading:
    """A bare matrix does not say what input it expects, so each reading is tried on training
    images. The course's preprocessing is assumed unless another does clearly better.
    """
    height, width, channels = problem.dataset.shape
    orders = {False: model}
    if isinstance(problem.representation, Pixels) and channels > 1:
        planes = model.W.reshape(-1, channels, height * width).swapaxes(1, 2)
        orders[True] = Linear(planes.reshape(model.W.shape), model.b)
    readings = [
        WeightsReading(ordered, problem.scaler(preprocessing), preprocessing, channels_first)
        for channels_first, ordered in orders.items()
        for preprocessing in ("mean", "standardize", "range", "none")
    ]
    rows, best, best_accuracy = _sample(problem), readings[0], -1.0
    for reading in readings:
        scores = scores_of(reading.model, reading.scaler, problem.vectors, rows)
        accuracy = float((predict(scores) == problem.labels[rows]).mean())
        if accuracy > best_accuracy + _CLEARLY_BETTER:
            best, best_accuracy = reading, accuracy
    return best


def imported_run(name: str, problem: Problem, reading: WeightsReading, note: str = "") -> Run:
    rows, model, scaler = _sample(problem), reading.model, reading.scaler
    settings = Settings(reg=0.0, preprocessing=reading.preprocessing)
    loss = settings.loss_function
    scores = scores_of(model, scaler, problem.vectors, rows)
    data_loss = float(np.mean(loss.values(scores, problem.labels[rows])))
    plan = Plan(reg=0.0, lr=0.0, init=0.0, batch=len(rows), steps=0, steps_per_epoch=1)
    split, features = problem.split.settings, problem.representation
    run = Run(name, settings, plan, split, features, scaler, problem.classes, note=note)
    evaluation = evaluate(problem, scaler, loss, model)
    run.history.record(Snapshot(0, model, data_loss, 0.0, evaluation, "imported"))
    return run
