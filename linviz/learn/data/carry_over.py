"""Carrying classes and splits over to a changed data set."""

from dataclasses import replace

import numpy as np

from linviz.learn.base.arrays import Ints
from linviz.learn.data.dataset import PARTS, TRAIN, Dataset
from linviz.learn.data.roster import NEW, Roster
from linviz.learn.data.split import Split, SplitSettings

UNUSED = len(PARTS)


def parts_of(split: Split, count: int) -> Ints:
    """Each image's part: TRAIN, VALIDATION, TEST or UNUSED."""
    parts = np.full(count, UNUSED, np.uint8)
    for number, name in enumerate(PARTS):
        parts[split.part(name)] = number
    return parts


def split_of(parts: Ints, seed: int, ordered: bool) -> Split:
    train, validation, test = (np.flatnonzero(parts == number) for number in range(UNUSED))
    sizes = SplitSettings(len(train), len(validation), len(test), seed, ordered)
    return Split(train, validation, test, sizes)


def carry_split(split: Split, old: Roster, new: Roster, found: Ints) -> Split | None:
    """Known images stay in their parts, and new ones are dealt out in the same proportions.

    `found` is `old.find(new)`. Gives None if no training image is left.
    """
    before = parts_of(split, len(old))
    # An image that was moved between train and test folders follows its folder.
    placed = (found != NEW) & (old.origin[found] == new.origin)
    parts = np.where(placed, before[found], UNUSED)
    # A copy joins its original, or the same picture could be both trained and tested on.
    part_of_copy = {
        (int(new.contents[at]), int(new.origin[at])): parts[at] for at in np.flatnonzero(placed)
    }
    for origin in np.unique(new.origin[~placed]).tolist():
        pool = before[old.origin == origin]
        shares = np.bincount(pool if len(pool) else [origin], minlength=UNUSED + 1)
        shares = shares / shares.sum()
        counts = np.zeros((new.labels.max() + 1, UNUSED + 1))
        own = new.origin == origin
        np.add.at(counts, (new.labels[own & placed], parts[own & placed]), 1)
        for at in np.flatnonzero(own & ~placed).tolist():
            have = counts[new.labels[at]]
            lacking = np.where(shares > 0, shares * (have.sum() + 1) - have, -np.inf)
            part = TRAIN if origin == TRAIN and not have[TRAIN] else int(np.argmax(lacking))
            parts[at] = part_of_copy.setdefault((int(new.contents[at]), origin), part)
            have[parts[at]] += 1
    if TRAIN not in parts:
        return None
    return split_of(parts, split.settings.seed, split.settings.ordered)


def class_names_now(
    classes: tuple[str, ...], old: Roster, dataset: Dataset, found: Ints
) -> dict[str, str]:
    """For each old class that still exists, its name now. A renamed one is known by its images."""
    now, known = {name: name for name in classes if name in dataset.classes}, found != NEW
    for label, name in enumerate(classes):
        if name not in now:
            members = dataset.labels[known][old.labels[found[known]] == label]
            if len(members):
                successor = dataset.classes[np.bincount(members).argmax()]
                if successor not in now.values():
                    now[name] = successor
    return now


def with_class_order(dataset: Dataset, first: list[str]) -> Dataset:
    """Renumber the classes so that these come first, as the rows of earlier weights expect."""
    order = tuple(dict.fromkeys([*first, *dataset.classes]))
    if order == dataset.classes or len(order) < len(dataset.classes):  # Names may repeat in an npz.
        return dataset
    numbers = np.array([order.index(name) for name in dataset.classes], dataset.labels.dtype)
    return replace(dataset, labels=numbers[dataset.labels], classes=order)
