"""Weights that were trained elsewhere: the ways to read them, and a run with a single state."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from linviz.learn.base.arrays import Ints, evenly
from linviz.learn.base.model import Model
from linviz.learn.base.work import Report, silent
from linviz.learn.data.problem import Problem
from linviz.learn.fast.batches import batch_for
from linviz.learn.linear import Linear, predict
from linviz.learn.losses import Softmax
from linviz.learn.preprocess import Scaler
from linviz.learn.registry.choices import PREPROCESSINGS
from linviz.learn.registry.models import MODELS
from linviz.learn.runs.defaults import Plan
from linviz.learn.runs.inputs import INPUTS, has_colour_order, to_channels_first, to_channels_last
from linviz.learn.runs.plausibility import (
    chance_of,
    climbing,
    implausibility,
    verdict_on,
    with_templates,
)
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import TRAIN_SAMPLE, Snapshot, evaluate

_CHANNELS_FIRST_RARITY = 0.005
_UNCENTRED = {"mean": "none", "unit-mean": "unit"}
_LEAST_CLIMBING = dict.fromkeys(("standardize", "unit-mean", "channel"), 0.98)
"""These are close to multiples of the course's input, and climbing leaves no trace of the scale."""


@dataclass(frozen=True, eq=False)
class ForeignWeights:
    model: Model
    """With its inputs in the order of the file."""
    own: dict[tuple[str, bool], Scaler] = field(default_factory=dict)
    """What the file's own preprocessing may mean, by a reading's name and `channels_first`."""
    unused: tuple[str, ...] = ()
    """The names of the file's other arrays."""


@dataclass(frozen=True, eq=False)
class WeightsReading:
    """One way to apply imported weights, and how it does on a sample of the training images."""

    model: Model
    scaler: Scaler
    preprocessing: str
    """A key of `INPUTS`, or `own` or `own-unit` for the file's statistics."""
    channels_first: bool
    """Whether the file listed all red weights, then all green, then all blue."""
    from_file: bool
    images: int
    accuracy: float
    loss: float
    negated_accuracy: float
    chance: float
    """The accuracy of the same answers, given to the images at random."""
    climbing: float
    implausibility: float
    verdict: str = "learned"
    """Or "reversed" or "useless". It is about the weights, so all their readings share it."""

    @property
    def rarity(self) -> float:
        kind = INPUTS.get(self.preprocessing)
        return (kind.rarity if kind else 0) + self.channels_first * _CHANNELS_FIRST_RARITY


def _sample(problem: Problem) -> Ints:
    """Fewer images if they are large or the classes many, so that trying takes about a second."""
    affordable = min(10**5 // len(problem.classes), (1 << 24) // problem.vectors.shape[1])
    return evenly(problem.split.train, int(np.clip(affordable, 300, 2 * TRAIN_SAMPLE)))


def _measure(
    problem: Problem, weights: ForeignWeights, scaler: Scaler, name: str, channels_first: bool
) -> WeightsReading:
    model, rows = weights.model, _sample(problem)
    if channels_first:
        model = with_templates(model, to_channels_last(model.templates, problem.dataset.shape[2]))
    X, labels = batch_for(model, problem.vectors[rows], scaler), problem.labels[rows]
    with np.errstate(all="ignore"):
        scores = np.nan_to_num(model.scores(X)).clip(-1e30, 1e30)
        alignment = climbing(model, X, scores, labels)
    return WeightsReading(
        model,
        scaler,
        name,
        channels_first,
        from_file=(name, channels_first) in weights.own,
        images=len(rows),
        accuracy=float((predict(scores) == labels).mean()),
        loss=float(Softmax().values(scores, labels).mean(dtype=float)),
        negated_accuracy=float((predict(-scores) == labels).mean()),
        chance=chance_of(predict(scores), labels),
        climbing=alignment,
        implausibility=implausibility(scores, labels),
    )


def _uncentred_twin(readings: list[WeightsReading], classes: int) -> WeightsReading | None:
    """The first reading without its mean image, if that does nearly as well.

    Weights that were trained on centred images have no reason to cope with uncentred ones, whereas
    centring does little harm to the others, and may even help them.
    """
    best = readings[0]
    wanted = _UNCENTRED.get(best.preprocessing), best.channels_first
    twin = next((r for r in readings if (r.preprocessing, r.channels_first) == wanted), None)
    too_easy = best.implausibility < 0.1
    if twin is None or too_easy or best.from_file or classes < 3:
        return None
    gain = math.log(classes) - best.implausibility
    return twin if twin.implausibility - best.implausibility < 0.07 * gain else None


def _judge(problem: Problem, ranked: list[WeightsReading]) -> tuple[WeightsReading, str]:
    """The reading to use, and the verdict on the weights."""
    rows = _sample(problem)

    def verdict_under(reading: WeightsReading) -> str:
        X = batch_for(reading.model, problem.vectors[rows], reading.scaler)
        with np.errstate(all="ignore"):
            return verdict_on(reading.model, X, problem.labels[rows])

    best = _uncentred_twin(ranked, len(problem.classes)) or ranked[0]
    verdict = verdict_under(best)
    rivals = [reading for reading in ranked if reading.from_file == best.from_file]
    climbed = [r for r in rivals if r.climbing > _LEAST_CLIMBING.get(r.preprocessing, 0)]
    if verdict != "learned" and climbed:
        return max(climbed, key=lambda reading: reading.climbing - reading.rarity), "reversed"
    if verdict == "useless":  # Then the ranking is noise, and the commonest reading is assumed.
        best = min(rivals, key=lambda reading: reading.rarity)
        return best, verdict_under(best)
    return best, verdict


def try_readings(
    problem: Problem, weights: ForeignWeights, report: Report = silent
) -> list[WeightsReading]:
    """Every reading, the most plausible first. The file's own come before all others."""
    orders = (False, True) if has_colour_order(problem) else (False,)
    usual = {name: kind.scaler(problem) for name, kind in INPUTS.items()}
    scalers = {(name, first): s for first in orders for name, s in usual.items()} | weights.own
    readings = []
    for done, (key, scaler) in enumerate(scalers.items()):
        report(done / len(scalers), "Trying the weights")
        readings.append(_measure(problem, weights, scaler, *key))
    readings.sort(key=lambda r: (not r.from_file, r.implausibility + r.rarity))
    best, verdict = _judge(problem, readings)
    readings.sort(key=lambda reading: reading is not best)
    return [replace(reading, verdict=verdict) for reading in readings]


def is_clearly_better(problem: Problem, rival: ForeignWeights, usual: ForeignWeights) -> bool:
    """Whether another layout of the same numbers fits the images better than luck explains."""
    theirs, ours = (try_readings(problem, weights)[0] for weights in (rival, usual))
    gain = ours.implausibility - theirs.implausibility
    return theirs.verdict == "learned" and gain > max(0.01, 0.02 * ours.implausibility)


def best_reading(problem: Problem, model: Model) -> WeightsReading:
    return try_readings(problem, ForeignWeights(model))[0]


def _same_scaler(one: Scaler, other: Scaler) -> bool:
    return np.allclose(one.mean, other.mean) and np.allclose(one.scale, other.scale)


def weights_of(run: Run, problem: Problem, channels_first: bool) -> ForeignWeights:
    """An imported run's weights as they were in the file, to be read in another way."""
    model = run.history.timeline[-1].model
    if channels_first := channels_first and has_colour_order(problem):
        model = with_templates(model, to_channels_first(model.templates, problem.dataset.shape[2]))
    usual = any(_same_scaler(kind.scaler(problem), run.scaler) for kind in INPUTS.values())
    return ForeignWeights(model, {} if usual else {("own", channels_first): run.scaler})


def imported_run(name: str, problem: Problem, reading: WeightsReading, note: str = "") -> Run:
    """Its scaler is the reading's. Its settings can only name what training offers."""
    model, scaler = reading.model, reading.scaler
    settings = Settings(
        reg=0.0,
        preprocessing=reading.preprocessing if reading.preprocessing in PREPROCESSINGS else "none",
        model=next(key for key, kind in MODELS.items() if isinstance(model, kind.make)),
        hidden=Settings.hidden if isinstance(model, Linear) else len(model.templates),
    )
    plan = Plan(reg=0.0, lr=0.0, init=0.0, batch=reading.images, steps=0, steps_per_epoch=1)
    split, features = problem.split.settings, problem.representation
    run = Run(name, settings, plan, split, features, scaler, problem.classes, note=note)
    evaluation = evaluate(problem, scaler, settings.loss_function, model)
    run.history.record(Snapshot(0, model, reading.loss, 0.0, evaluation, "imported"))
    return run


def is_reading_of(reading: WeightsReading, run: Run, channels_first: bool) -> bool:
    return reading.channels_first == channels_first and _same_scaler(reading.scaler, run.scaler)
