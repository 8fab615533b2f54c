"""The plainest representation: the image's own values, row by row, with channels last."""

from dataclasses import dataclass

from linviz.learn.base.arrays import Bytes, Shape
from linviz.learn.base.work import Report, silent
from linviz.learn.features.base import Representation


@dataclass(frozen=True, eq=False)
class Pixels(Representation):
    name = "pixels"

    @property
    def layout(self) -> Shape:
        return self.shape

    def encode(self, images: Bytes) -> Bytes:
        return images.reshape(len(images), self.size)

    def encode_all(self, images: Bytes, report: Report = silent) -> Bytes:
        """A view of the images, not a copy."""
        return self.encode(images)
