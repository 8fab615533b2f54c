"""The few classes that matter for one image, when there are too many to show."""

import numpy as np

from linviz.learn.base.arrays import Floats

TOP = 5
MANY_CLASSES = 13
"""From this many on, a pane cannot count on showing them all."""


def leading_classes(scores: Floats, label: int | None) -> dict[int, int]:
    """The top five and the true class, best first, each with its rank from 1.

    Equal scores go to the class that is listed first, as a prediction does.
    """
    order = np.argsort(-scores, kind="stable").tolist()
    return {j: rank for rank, j in enumerate(order, 1) if rank <= TOP or j == label}
