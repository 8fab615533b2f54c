"""What the user chooses for a run, and the defaults that derive from the data."""

import math
from dataclasses import dataclass

from linviz.learn.base.errors import LinvizError, require_choice, require_number
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import MAX_SEED
from linviz.learn.losses import LOSSES, Loss, make_loss
from linviz.learn.preprocess import PREPROCESSINGS

MAX_STEPS = 1_000_000
MAX_EPOCHS = 10_000
MAX_BATCH = 10_000
LARGEST = 1e12

_ENOUGH_STEPS = 1_200
_MOST_DEFAULT_EPOCHS = 300
_FIRST_SCORES = 0.003
"""The typical size of a score before training: small enough for the first-loss check to hold."""


@dataclass(frozen=True)
class Settings:
    """None leaves a value to be derived from the data."""

    loss: str = "softmax"
    delta: float = 1.0
    reg: float | None = None
    lr: float | None = None
    epochs: int | None = None
    steps: int | None = None
    """A run length that overrides `epochs`."""
    batch: int = 200
    momentum: float = 0.9
    decay: bool = True
    preprocessing: str = "standardize"
    init: float | None = None
    """The standard deviation of the first weights."""
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("The loss", self.loss, LOSSES)
        require_choice("The preprocessing", self.preprocessing, PREPROCESSINGS)
        require_number("The margin Δ", self.delta, 0, 1e6)
        require_number("The batch size", self.batch, 1, MAX_BATCH, whole=True)
        require_number("The momentum", self.momentum, 0, 0.999)
        require_number("The seed", self.seed, 0, MAX_SEED, whole=True)
        for name, value, low, high, whole in (
            ("The regularization λ", self.reg, 0, LARGEST, False),
            ("The learning rate", self.lr, 1e-20, LARGEST, False),
            ("The initial scale", self.init, 0, 1e3, False),
            ("The number of epochs", self.epochs, 1, MAX_EPOCHS, True),
            ("The number of steps", self.steps, 1, MAX_STEPS, True),
        ):
            if value is not None:
                require_number(name, value, low, high, whole)

    @property
    def loss_function(self) -> Loss:
        return make_loss(self.loss, self.delta)


def course_recipe(loss: str) -> Settings:
    """The settings of the first CS231n assignment."""
    return Settings(
        loss=loss,
        reg=2.5e4,
        lr=1e-7,
        steps=1_500,
        momentum=0.0,
        decay=False,
        preprocessing="mean",
        init=0.001,
    )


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
    """Two significant digits: a default that is shown is the one used, and can be typed."""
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
    spread, kind = problem.spread(settings.preprocessing), problem.representation
    # The hinge pushes on every class inside the margin, so it bends more sharply than softmax,
    # and the more so the narrower the margin.
    margin = settings.delta or 1.0
    sharpness = (1 + classes / 3) / margin if settings.loss == "svm" else 1.0
    reg, lr, init = settings.reg, settings.lr, settings.init
    if reg is None:
        reg = round_figure(kind.reg_share * spread.variance * sharpness)
    if lr is None:
        # A step is stable below about 1 / curvature. A small batch adds curvature by chance.
        # The mean of uncentred inputs counts for less, or it would stall all other directions.
        bend = spread.variance + (spread.reach - spread.variance) / 2.5 + spread.length / batch
        pace = kind.pace * (kind.hinge_pace if settings.loss == "svm" else 1.0)
        # The bias has an input of 1, so there is some curvature even if all images are alike.
        curvature = sharpness * max(bend / pace, 1.0) + 20 * reg
        lr = round_figure(min(10 * (1 - settings.momentum), 3) / curvature)
    if init is None:
        size = _FIRST_SCORES * (margin if settings.loss == "svm" else 1.0)
        init = round_figure(size / math.sqrt(max(spread.length, 1.0)))
    return Plan(reg, lr, init, batch, steps, per_epoch)
