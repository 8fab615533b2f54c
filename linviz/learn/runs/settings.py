"""What the user chooses for a run."""

import math
from dataclasses import dataclass

from linviz.learn.base.errors import require_choice, require_flag, require_number
from linviz.learn.data.split import MAX_SEED
from linviz.learn.losses import Loss
from linviz.learn.registry.choices import PREPROCESSINGS
from linviz.learn.registry.losses import LOSSES, LossKind, make_loss
from linviz.learn.registry.models import MODELS, ModelKind, Shapes

MAX_STEPS = 1_000_000
MAX_EPOCHS = 10_000
MAX_BATCH = 10_000
MIN_HIDDEN, MAX_HIDDEN = 2, 500
SMALLEST_RATE, LARGEST = 1e-20, 1e12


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
    model: str = "linear"
    hidden: int = 100
    """The number of hidden units, for a model that has them."""

    def __post_init__(self) -> None:
        require_choice("The model", self.model, MODELS)
        require_number(
            "The number of hidden units", self.hidden, MIN_HIDDEN, MAX_HIDDEN, whole=True
        )
        require_choice("The loss", self.loss, LOSSES)
        require_choice("The preprocessing", self.preprocessing, PREPROCESSINGS)
        require_flag("The decay", self.decay)
        require_number("The margin Δ", self.delta, 0, 1e6)
        require_number("The batch size", self.batch, 1, MAX_BATCH, whole=True)
        require_number("The momentum", self.momentum, 0, 0.999)
        require_number("The seed", self.seed, 0, MAX_SEED, whole=True)
        for name, value, low, high, whole in (
            ("The regularization λ", self.reg, 0, LARGEST, False),
            ("The learning rate", self.lr, SMALLEST_RATE, LARGEST, False),
            ("The initial scale", self.init, 0, 1e3, False),
            ("The number of epochs", self.epochs, 1, MAX_EPOCHS, True),
            ("The number of steps", self.steps, 1, MAX_STEPS, True),
        ):
            if value is not None:
                require_number(name, value, low, high, whole)

    @property
    def model_kind(self) -> ModelKind:
        return MODELS[self.model]

    def shapes(self, inputs: int, classes: int) -> Shapes:
        return self.model_kind.shapes(inputs, self.hidden, classes)

    def model_size(self, inputs: int, classes: int) -> int:
        return sum(map(math.prod, self.shapes(inputs, classes).values()))

    @property
    def loss_kind(self) -> LossKind:
        return LOSSES[self.loss]

    @property
    def loss_function(self) -> Loss:
        return make_loss(self.loss, self.delta)


def course_recipe(loss: str) -> Settings:
    """The first CS231n assignment's settings for the linear classifier."""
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
