"""Representations: what an image becomes before a classifier sees it."""

from linviz.learn.base.arrays import Bytes, Ints
from linviz.learn.base.errors import require_choice
from linviz.learn.base.work import Report, silent
from linviz.learn.features.base import Pixels, Representation, encode_all
from linviz.learn.features.hog import Hog
from linviz.learn.features.patches import Patches

REPRESENTATIONS: dict[str, type[Representation]] = {
    kind.name: kind for kind in (Pixels, Hog, Patches)
}


def fit_representation(
    name: str, images: Bytes, train: Ints, seed: int, report: Report = silent
) -> Representation:
    require_choice("The features", name, REPRESENTATIONS)
    return REPRESENTATIONS[name].fit(images, train, seed, report)


__all__ = ["REPRESENTATIONS", "Pixels", "Representation", "encode_all", "fit_representation"]
