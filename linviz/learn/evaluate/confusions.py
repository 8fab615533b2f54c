"""What a confusion matrix says, as lists that stay readable with any number of classes."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Ints
from linviz.learn.evaluate.scoring import Score


@dataclass(frozen=True)
class Confusion:
    """`count` of the `total` images of class `true` were taken for class `predicted`."""

    true: int
    predicted: int
    count: int
    total: int


def most_confused(counts: Ints, most: int) -> list[Confusion]:
    """The commonest mistakes. Of two equal counts, the larger share of its class comes first."""
    true, predicted = np.nonzero(counts - np.diag(counts.diagonal()))
    wrong, totals = counts[true, predicted], counts.sum(axis=1)[true]
    order = np.lexsort((totals, -wrong))[:most]
    rows = np.column_stack((true, predicted, wrong, totals))[order]
    return [Confusion(*row) for row in rows.tolist()]


def class_scores(counts: Ints) -> dict[int, Score]:
    """The score of each class that has images, in the order of the classes."""
    pairs = zip(counts.diagonal().tolist(), counts.sum(axis=1).tolist(), strict=True)
    return {label: Score(right, total) for label, (right, total) in enumerate(pairs) if total}


def by_accuracy(scores: dict[int, Score], best_first: bool) -> list[int]:
    """The classes in order. Of two equal accuracies, the one on more images comes first."""
    sign = -1 if best_first else 1
    return sorted(scores, key=lambda label: (sign * scores[label].accuracy, -scores[label].total))
