"""What every representation offers, and the plainest one: the pixels themselves.

Features are stored as bytes, like pixels. That keeps a set small, and lets the same exact
search and the same trainer serve every representation.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Floats, Ints, Shape, pieces
from linviz.learn.base.work import Report, in_parallel, silent
from linviz.render.pictures import heat_picture, signed_pictures, weight_pictures


@dataclass(frozen=True, eq=False)
class Representation(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    unit: ClassVar[str] = "feature"
    caption: ClassVar[str]
    """What the pictures of `draw_weights` show."""
    key: ClassVar[tuple[str, str]] = ("against", "for")
    reg_share: ClassVar[float]
    """The default λ for softmax, as a share of the data's largest variance."""
    pace: ClassVar[float] = 1.0
    """The default learning rate, relative to that for pixels."""
    hinge_pace: ClassVar[float] = 1.0
    """A further factor on it for the SVM."""

    shape: Shape
    """The shape of the images that it takes."""

    @classmethod
    def fit(cls, images: Bytes, train: Ints, seed: int, report: Report) -> Self:
        """Learn whatever there is to learn, from the rows `train` alone."""
        _, height, width, channels = images.shape
        return cls((height, width, channels))

    @property
    @abstractmethod
    def layout(self) -> Shape:
        """How a vector unfolds, such that adjacent entries in the first two axes are alike."""

    @property
    def size(self) -> int:
        return math.prod(self.layout)

    @abstractmethod
    def encode(self, images: Bytes) -> Bytes:
        """From N × H × W × C images to N × D bytes."""

    @abstractmethod
    def draw_weights(self, weights: Floats) -> Bytes:
        """One RGB picture for each row of weights, each on its own scale."""

    def by_place(self, amounts: Floats) -> Floats:
        """N × D amounts, added up by where in the image they arise: N × rows × columns."""
        return amounts.reshape(-1, *self.layout).sum(axis=-1)

    def draw_amounts(self, amounts: Floats) -> Bytes:
        """One RGB map for each row of signed amounts, all on one scale."""
        return signed_pictures(self.by_place(amounts))

    def draw_differences(self, parts: Ints) -> Bytes:
        """Where in the image a distance arises, from what each value adds to it."""
        sums = self.by_place(parts[None].astype(np.float32))[0]
        return heat_picture(sums / max(1, sums.max()))

    def draw_changes(self, changes: Floats) -> Bytes:
        """One RGB picture for each row of changes to the weights, all on one scale."""
        return self.draw_amounts(changes)

    def arrays(self) -> dict[str, Array]:
        """What `fit` learned, by the names that the constructor takes."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}


@dataclass(frozen=True, eq=False)
class Pixels(Representation):
    name = "pixels"
    title = "Pixels"
    unit = "pixel"
    caption = "each row of W as an image"
    reg_share = 9e-5
    hinge_pace = 0.4  # The hinge fits noise sooner, and a slower run keeps its templates smooth.

    @property
    def layout(self) -> Shape:
        return self.shape

    def encode(self, images: Bytes) -> Bytes:
        return images.reshape(len(images), self.size)

    def draw_weights(self, weights: Floats) -> Bytes:
        return weight_pictures(weights.reshape(-1, *self.shape))

    def draw_changes(self, changes: Floats) -> Bytes:
        stacked = changes.reshape(1, -1, *self.shape[1:])
        return weight_pictures(stacked).reshape(len(changes), *self.shape[:2], 3)


def encode_all(representation: Representation, images: Bytes, report: Report = silent) -> Bytes:
    """The vectors of a whole set. For pixels this is a view, not a copy."""
    if isinstance(representation, Pixels):
        return representation.encode(images)
    vectors = np.empty((len(images), representation.size), np.uint8)

    def fill(piece: slice) -> None:
        vectors[piece] = representation.encode(images[piece])

    parts = pieces(len(images), images[0].size, 1 << 18)
    in_parallel(fill, parts, report, f"Computing {representation.title}")
    return vectors


def to_bytes(values: Floats) -> Bytes:
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def pooling(cells: int, length: int) -> Floats:
    """Cells × length weights that share each position between the two nearest cell centres."""
    position = np.clip((np.arange(length) + 0.5) * cells / length - 0.5, 0, cells - 1)
    return np.maximum(0, 1 - np.abs(position - np.arange(cells)[:, None])).astype(np.float32)
