"""The training loop, as a generator of snapshots that never change afterwards."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Ints, evenly
from linviz.learn.base.model import Inputs, Model, Parameters
from linviz.learn.data.problem import Problem
from linviz.learn.fast.batches import batch_for, scores_of
from linviz.learn.linear import predict
from linviz.learn.losses import Loss
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.defaults import Plan
from linviz.learn.runs.settings import Settings

TRAIN_SAMPLE = 1_000
"""Training accuracy during a run is measured on this many images, the same ones each time."""

BLOWN_UP = 100
"""An objective this many times its starting value, for `PATIENCE` steps, has diverged."""
PATIENCE = 5

ObjectiveFunction = Callable[[Model, Inputs, Ints, Loss, float], sgd.Objective]
"""`sgd.objective`, or a student's code in its place."""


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
    model: Model
    batch_loss: float
    penalty: float
    evaluation: Evaluation | None = None
    outcome: str = ""
    """On the last snapshot: "finished" or "diverged"."""
    velocity: Parameters | None = None
    """The momentum so far, which is needed to go on from here."""


def learning_rate(settings: Settings, plan: Plan, step: int) -> float:
    return sgd.cosine_decay(plan.lr, step, plan.steps) if settings.decay else plan.lr


def first_model(
    problem: Problem, settings: Settings, plan: Plan, random: np.random.RandomState
) -> Model:
    """Small random weights, and biases of zero."""
    kind, inputs = settings.model_kind, problem.vectors.shape[1]
    factors = kind.init_factors(inputs, settings.hidden)
    parameters = {
        name: plan.init * factors.get(name, 1) * random.standard_normal(shape)
        if name in kind.make.penalized
        else np.zeros(shape)
        for name, shape in settings.shapes(inputs, len(problem.classes)).items()
    }
    return kind.make(**{name: values.astype(np.float32) for name, values in parameters.items()})


def _batches_from(
    step: int, rows: Ints, plan: Plan, random: np.random.RandomState
) -> Iterator[Ints]:
    """The batches that an unbroken run would take from this step on."""
    epochs, within = divmod(step, plan.steps_per_epoch)
    for _ in range(epochs):
        random.permutation(rows)
    return islice(sgd.minibatches(rows, plan.batch, random), within, None)


def _descend(
    problem: Problem,
    settings: Settings,
    plan: Plan,
    start: Snapshot | None,
    compute: ObjectiveFunction,
) -> Iterator[Snapshot]:
    random = np.random.RandomState(settings.seed)
    scaler, loss = problem.scaler(settings.preprocessing), settings.loss_function
    model, first_step = first_model(problem, settings, plan, random), 0
    velocity = {name: np.zeros_like(values) for name, values in model.parameters.items()}
    if start is not None:
        model, first_step, velocity = start.model, start.step, start.velocity or velocity
    batches = _batches_from(first_step, problem.split.train, plan, random)
    for step in range(first_step, plan.steps + 1):
        rows = next(batches)
        X, y = batch_for(model, problem.vectors[rows], scaler), problem.labels[rows]
        with np.errstate(all="ignore"):  # `train` notices an overflow in the loss.
            objective = compute(model, X, y, loss, plan.reg)
            direction = sgd.with_momentum(objective.gradients, velocity, settings.momentum)
            updated = sgd.step(model, direction, learning_rate(settings, plan, step))
        yield Snapshot(step, model, objective.data_loss, objective.penalty, velocity=velocity)
        model, velocity = updated, direction


def evaluate(problem: Problem, scaler: Scaler, loss: Loss, model: Model) -> Evaluation:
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
    problem: Problem,
    settings: Settings,
    plan: Plan,
    checkpoints: Collection[int] = (),
    after: Snapshot | None = None,
    objectives: Sequence[float] = (),
    objective: ObjectiveFunction = sgd.objective,
) -> Iterator[Snapshot]:
    """One snapshot a step. Those at `checkpoints`, and the last, carry an evaluation.

    A run that diverges ends on its last finite state. To go on with an interrupted run, give its
    last snapshot as `after`, and the objective of each step so far.
    """
    measure = partial(
        evaluate, problem, problem.scaler(settings.preprocessing), settings.loss_function
    )
    steps = _descend(problem, settings, plan, after, objective)
    snapshots = islice(steps, int(after is not None), None)
    current, outcome = next(snapshots), "finished"
    objectives = [*objectives, current.batch_loss + current.penalty]
    ceiling = BLOWN_UP * max(objectives[0], 1.0)
    steps_too_high = len(list(takewhile(lambda total: total > ceiling, reversed(objectives))))
    for following in snapshots:
        total = following.batch_loss + following.penalty
        steps_too_high = steps_too_high + 1 if total > ceiling else 0
        if steps_too_high > PATIENCE or not math.isfinite(total):
            outcome = "diverged"
            break
        if current.step in checkpoints:
            current = replace(current, evaluation=measure(current.model))
        yield current
        current = following
    if steps_too_high:
        outcome = "diverged"
    yield replace(current, evaluation=measure(current.model), outcome=outcome, velocity=None)
