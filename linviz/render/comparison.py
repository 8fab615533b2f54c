"""A student's result, the right one and their difference, as pictures."""

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats
from linviz.learn.features.base import Representation
from linviz.render.features import draw_updates
from linviz.render.pictures import heat_picture, signed_pictures

_ROUNDING = 2e-3
"""A difference below this share of the largest right value is drawn as none."""


def _with_difference(theirs: Floats, right: Floats) -> tuple[Floats, Floats]:
    theirs = np.clip(np.nan_to_num(theirs, nan=0), -1e30, 1e30)
    difference = theirs - right
    return theirs, difference * (np.abs(difference).max() > _ROUNDING * np.abs(right).max())


def compare_gradients(features: Representation, theirs: Floats, right: Floats) -> list[Bytes]:
    """Three rows with a picture for each class. Each row has its own scale."""
    theirs, difference = _with_difference(theirs, right)
    return [draw_updates(features, rows) for rows in (theirs, right, difference)]


def compare_distances(theirs: Floats, right: Floats) -> list[Bytes]:
    """Three pictures, each on its own scale."""
    theirs, difference = _with_difference(theirs, right)
    matrices = (heat_picture((m - m.min()) / (np.ptp(m) or 1)) for m in (theirs, right))
    return [*matrices, signed_pictures(difference[None])[0]]
