"""Changes to an image that alter its pixels a lot, but not what it shows."""

from dataclasses import dataclass, replace

import numpy as np

from linviz.learn.base.arrays import Bytes


@dataclass(frozen=True)
class Changes:
    shift: int = 0
    """Pixels to the right. The edge that comes into view repeats its last column."""
    brightness: int = 0
    """Grey levels added to every value."""
    tint: int = 0
    """Levels added to red and taken from blue. A grey image has neither."""
    occlusion: int = 0
    """The side of a black square in the middle, as a percentage of the image's."""
    mirror: bool = False

    def __bool__(self) -> bool:
        return self != Changes()

    def scaled(self, factor: float) -> "Changes":
        """The same changes, for a copy of the image that is this many times as wide."""
        return replace(self, shift=round(self.shift * factor))

    def apply(self, image: Bytes) -> Bytes:
        height, width, channels = image.shape
        source = np.clip(np.arange(width) - self.shift, 0, width - 1)
        changed = (image[:, ::-1] if self.mirror else image)[:, source].astype(np.int16)
        changed += self.brightness
        if channels == 3:
            changed += np.array([self.tint, 0, -self.tint], np.int16)
        tall, wide = (round(side * self.occlusion / 100) for side in (height, width))
        top, left = (height - tall) // 2, (width - wide) // 2
        changed[top : top + tall, left : left + wide] = 0
        return np.clip(changed, 0, 255).astype(np.uint8)
