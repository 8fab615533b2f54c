"""The settings that the user left open, derived from the data. docs/maths.md has the formulas."""

import math
from dataclasses import dataclass

from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.learn.registry.representations import kind_of
from linviz.learn.runs.settings import MAX_STEPS, Settings

_ENOUGH_STEPS = 1_200
_MOST_DEFAULT_EPOCHS = 300
_FIRST_SCORES = 0.003
"""The typical size of a score before training: small enough for the first-loss check to hold."""


@dataclass(frozen=True)
class Plan:
    """The numbers that a run really uses."""

    reg: float
    lr: float
    init: float
    batch: int
    steps: int
    steps_per_epoch: int

    @property
    def epochs(self) -> float:
        return self.steps / self.steps_per_epoch


def round_figure(value: float) -> float:
    """Two significant digits, so that the default that is shown is exactly the one used."""
    return float(f"{value:.2g}")


def make_plan(problem: Problem, settings: Settings) -> Plan:
    """Fill in the defaults. Each scales with the data, so rescaled inputs train alike."""
    classes, count = len(problem.classes), len(problem.split.train)
    if classes < 2:
        raise LinvizError(
            f"{problem.dataset.name} has one class only, so there is nothing to tell apart. "
            "Training needs at least two classes."
        )
    batch = min(settings.batch, count)
    per_epoch = math.ceil(count / batch)
    epochs = settings.epochs or min(_MOST_DEFAULT_EPOCHS, math.ceil(_ENOUGH_STEPS / per_epoch))
    steps = settings.steps or epochs * per_epoch
    if steps > MAX_STEPS:
        raise LinvizError(
            f"These settings make {steps:,} steps, and the limit is {MAX_STEPS:,}. "
            "Use larger batches or fewer epochs."
        )
    spread, features = problem.spread(settings.preprocessing), kind_of(problem.representation)
    loss = settings.loss_kind
    margin = (settings.delta or 1.0) if loss.has_margin else 1.0
    loss_curvature = loss.curvature(classes, margin)
    reg, lr, init = settings.reg, settings.lr, settings.init
    if reg is None:
        reg = round_figure(features.reg_factor * spread.variance * loss_curvature)
    if lr is None:
        # A step is stable below about 1 / curvature. The mean of uncentred inputs counts only in
        # part, or it would slow down all other directions. A small batch adds curvature by chance.
        off_centre = spread.second_moment - spread.variance
        input_curvature = spread.variance + off_centre / 2.5 + spread.squared_norm / batch
        factor = features.rate_factor * loss.rate_factors.get(problem.representation.name, 1.0)
        factor *= settings.model_kind.rate_factor
        # The bias has an input of 1, so there is some curvature even if all images are alike.
        curvature = loss_curvature * max(input_curvature / factor, 1.0) + 20 * reg
        lr = round_figure(min(10 * (1 - settings.momentum), 3) / curvature)
    if init is None:
        init = round_figure(_FIRST_SCORES * margin / math.sqrt(max(spread.squared_norm, 1.0)))
    return Plan(reg, lr, init, batch, steps, per_epoch)
