"""What is said about the reading of a set whose files state its labels."""

from collections.abc import Sequence

import numpy as np

from linviz.learn.base.arrays import Ints
from linviz.learn.data.dataset import PARTS, TRAIN
from linviz.learn.data.reading import Doubt


def listed(items: Sequence[str], most: int = 4) -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def splits_sentence(sources: Sequence[tuple[int, str]]) -> str:
    """`sources` has each part, with the array or the file that holds it if that is worth saying."""
    parts = dict(sorted(sources))
    if len(parts) < 2 or TRAIN not in parts:
        return "The files give no validation or test split."
    each = [f"{PARTS[part]} ({name})" if name else PARTS[part] for part, name in parts.items()]
    return f"The files give the splits: {listed(each)}."


def label_doubts(labels: Ints, classes: Sequence[str], origin: Ints) -> tuple[Doubt, ...]:
    """Warnings only, because the files leave no other way to read them."""
    present = np.unique(labels)
    if len(present) == 1:
        text = f"Every image has the same class, '{classes[present[0]]}'."
        return (Doubt("single class", text, needs_answer=False),)
    unseen = [f"'{classes[label]}'" for label in np.setdiff1d(present, labels[origin == TRAIN])]
    if unseen:
        text = f"No training image has the class{'es' * (len(unseen) > 1)} {listed(unseen)}."
        return (Doubt("class outside training", text, needs_answer=False),)
    return ()
