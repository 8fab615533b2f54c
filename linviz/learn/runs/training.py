"""Minibatch gradient descent, as a generator of snapshots that are never changed afterwards."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from linviz.learn.base.arrays import Ints, evenly
from linviz.learn.data.problem import Problem
from linviz.learn.fast.folded import FoldedBatch, scores_of
from linviz.learn.linear import Linear, objective, predict
from linviz.learn.losses import Loss
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.settings import Plan, Settings, make_plan, round_figure

TRAIN_SAMPLE = 1_000
"""Training accuracy during a run is measured on this many images, the same ones each time."""

_BLOWN_UP = 100
"""An objective this many times its starting value, for `_PATIENCE` steps, has diverged."""
_PATIENCE = 5


@dataclass(frozen=True)
class Evaluation:
    train_accuracy: float
    validation_loss: float
    """NaN without a validation split, as is the accuracy."""
    validation_accuracy: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The model after `step` updates, and its loss on the batch that comes next."""

    step: int
    model: Linear
    batch_loss: float
    penalty: float
    evaluation: Evaluation | None = None
    outcome: str = ""
    """On the last snapshot: "finished" or "diverged"."""


def learning_rate(settings: Settings, plan: Plan, step: int) -> float:
    """Constant, or falling to zero along half a cosine."""
    if not settings.decay:
        return plan.lr
    return plan.lr * (1 + math.cos(math.pi * step / plan.steps)) / 2


def _batches(train: Ints, size: int, random: np.random.RandomState) -> Iterator[Ints]:
    """Every image once an epoch, in batches of at most `size` that differ by one at most."""
    while True:
        yield from np.array_split(random.permutation(train), math.ceil(len(train) / size))


def first_model(problem: Problem, plan: Plan, random: np.random.RandomState) -> Linear:
    shape = len(problem.classes), problem.vectors.shape[1]
    weights = (plan.init * random.standard_normal(shape)).astype(np.float32)
    return Linear(weights, np.zeros(shape[0], np.float32))


def _descend(problem: Problem, settings: Settings, plan: Plan) -> Iterator[Snapshot]:
    random = np.random.RandomState(settings.seed)
    scaler, loss = problem.scaler(settings.preprocessing), settings.loss_function
    model = first_model(problem, plan, random)
    velocity = Linear(np.zeros_like(model.weights), np.zeros_like(model.bias))
    batches = _batches(problem.split.train, plan.batch, random)
    for step in range(plan.steps + 1):
        rows = next(batches)
        with np.errstate(all="ignore"):  # Overflow is found by looking at the loss.
            batch = FoldedBatch(problem.vectors[rows], scaler)
            found = objective(model, batch, problem.labels[rows], loss, plan.reg)
            velocity = found.gradient.plus(settings.momentum, velocity)
            following = model.plus(-learning_rate(settings, plan, step), velocity)
        yield Snapshot(step, model, found.data_loss, found.penalty)
        model = following


def evaluate(problem: Problem, scaler: Scaler, loss: Loss, model: Linear) -> Evaluation:
    labels = problem.labels
    train, held_out = evenly(problem.split.train, TRAIN_SAMPLE), problem.split.validation
    with np.errstate(all="ignore"):
        right = predict(scores_of(model, scaler, problem.vectors, train)) == labels[train]
        if not len(held_out):
            return Evaluation(float(right.mean()), math.nan, math.nan)
        scores = scores_of(model, scaler, problem.vectors, held_out)
        return Evaluation(
            float(right.mean()),
            float(loss.values(scores, labels[held_out]).mean(dtype=np.float64)),
            float((predict(scores) == labels[held_out]).mean()),
        )


def train(
    problem: Problem, settings: Settings, plan: Plan, checkpoints: Collection[int] = ()
) -> Iterator[Snapshot]:
    """One snapshot a step. Those at `checkpoints`, and the last, carry an evaluation.

    A run that diverges ends on its last finite state.
    """
    measure = partial(
        evaluate, problem, problem.scaler(settings.preprocessing), settings.loss_function
    )
    snapshots = _descend(problem, settings, plan)
    current, outcome, strikes = next(snapshots), "finished", 0
    ceiling = _BLOWN_UP * max(current.batch_loss + current.penalty, 1.0)
    for following in snapshots:
        total = following.batch_loss + following.penalty
        strikes = strikes + 1 if total > ceiling else 0
        if strikes > _PATIENCE or not math.isfinite(total):
            outcome = "diverged"
            break
        if current.step in checkpoints:
            current = replace(current, evaluation=measure(current.model))
        yield current
        current = following
    if strikes:
        outcome = "diverged"
    yield replace(current, evaluation=measure(current.model), outcome=outcome)


def divergence_advice(problem: Problem, settings: Settings, plan: Plan, last: Snapshot) -> str:
    """Why a run blew up, and what to change."""
    safe = make_plan(problem, replace(settings, lr=None)).lr
    if plan.lr * plan.reg > 1 + settings.momentum:
        cause = (
            f"learning rate × λ is {plan.lr * plan.reg:.3g}, so the penalty's own step "
            "overshoots zero and W grows each time. Lower λ, or lower"
        )
    else:
        cause = "each step overshoots, so the loss grows instead of falling. Lower"
    return (
        f"Diverged at step {last.step:,}: {cause} the learning rate from {plan.lr:g} "
        f"to about {round_figure(min(safe, plan.lr / 10)):g}."
    )


def first_loss_check(settings: Settings, classes: int, first: float) -> str:
    """The lecture's sanity check, in words."""
    loss = settings.loss_function
    expected = loss.at_zero(classes)
    value = f"{loss.at_zero_formula(classes)} = {expected:.2f}"
    if abs(first - expected) <= 0.03 * expected + 0.005:
        return f"First data loss {first:.2f}, as expected for {classes} classes: {value}"
    return (
        f"First data loss {first:.2f}, not {value}: that value needs scores near zero, "
        "and these initial weights are too large for that"
    )
