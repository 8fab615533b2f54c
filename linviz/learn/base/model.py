"""What every model offers. Training, history, saved runs, sweeps and panes use nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, TypeVar

from linviz.learn.base.arrays import Floats

Parameters = dict[str, Floats]
"""Arrays by parameter name: a model's values, their gradients, or their velocity."""

Inputs: TypeAlias = Any
"""Preprocessed images, N × D. A model may only multiply them, as `X @ A` or `A @ X`, because
during training they are a batch from `fast/` and not an array."""


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A subclass's fields are its parameters. They never change: a step makes a new model."""

    penalized: ClassVar[tuple[str, ...]]
    """The names of the parameters that λ·ΣW² applies to."""

    @property
    def parameters(self) -> Parameters:
        return dict(vars(self))

    @abstractmethod
    def scores(self, X: Inputs) -> Floats:
        """N × C: each image's score for each class."""

    @abstractmethod
    def gradients(self, X: Inputs, d_scores: Floats) -> Parameters:
        """From ∂L/∂scores (N × C) to the derivative of L by each parameter, in new arrays."""

    @property
    @abstractmethod
    def templates(self) -> Floats:
        """The weights that multiply the input, as rows of D numbers. Each is drawn as an image."""

    @property
    def class_templates(self) -> Floats:
        """C × D: for each class, the template that speaks most for it."""
        return self.templates

    def templates_at(self, x: Floats) -> Floats:
        """C × D: the weights of the linear classifier that this model equals at the image x."""
        return self.templates

    @property
    def size(self) -> int:
        """How many numbers the model holds."""
        return sum(values.size for values in self.parameters.values())


M = TypeVar("M", bound=Model)
