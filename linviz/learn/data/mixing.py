"""An order in which to list images, so that a list does not open on a screen of one class."""

import numpy as np

from linviz.learn.base.arrays import Ints
from linviz.learn.data.split import stratified_order

_GROUPED = 0.75
"""Images are grouped if the class changes less often than this share of what chance would give."""


def mixed(rows: Ints, labels: Ints) -> Ints:
    """The same shuffle every time. Rows whose classes are mixed already keep their order.

    The first row stays first, since it is the one that is selected at the start.
    """
    if len(rows) < 3:
        return rows
    classes = labels[rows]
    by_chance = 1 - ((np.bincount(classes) / len(rows)) ** 2).sum()
    if (classes[1:] != classes[:-1]).mean() >= _GROUPED * by_chance:
        return rows
    return np.concatenate([rows[:1], stratified_order(rows[1:], labels, seed=0)])
