"""How to read the pictures of `draw_templates`, on screen and in a figure."""

from dataclasses import dataclass

from linviz.learn.base.arrays import Bytes
from linviz.learn.features.base import Representation
from linviz.render.pictures import CHANNELS, GREYS, SIGNED
from linviz.ui.figures.key import Ramp

SIGNS = ("against", "for")
_COLOUR_TIP = (
    "Mid-grey is a weight of zero. A template is red where red raises {}, and cyan "
    "where red lowers it; likewise green with magenta, and blue with yellow. "
    "Each template has its own scale."
)


@dataclass(frozen=True, eq=False)
class TemplateKey:
    caption: str
    ramp: Bytes | None
    ends: tuple[str, str] = SIGNS
    note: str = ""

    @property
    def entries(self) -> list[Ramp]:
        return [] if self.ramp is None else [Ramp(self.ramp, self.ends)]


def template_key(features: Representation, target: str = "the class's score") -> TemplateKey:
    """`target` is what the weights raise or lower."""
    if features.name == "pixels" and features.shape[2] == 3:
        return TemplateKey("each row of W as an image", CHANNELS, note=_COLOUR_TIP.format(target))
    if features.name == "pixels":
        note = f"Whether brightness there lowers or raises {target}."
        return TemplateKey("each row of W as an image", SIGNED, note=note)
    if features.name == "hog":
        caption = "the edges that each class favours, over the hues it favours"
        return TemplateKey(caption, GREYS, ("no weight", "for"), "Brighter is stronger.")
    if features.name == "patches":
        return TemplateKey("each class's nine strongest patches", None, ("", ""), "")
    note = f"Whether the features there lower or raise {target}."
    return TemplateKey("each row of W, by its place in the image", SIGNED, note=note)
