"""Smaller copies of a split, for features that take too long on all of its images."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from linviz.learn.data.dataset import PARTS
from linviz.learn.data.roster import KeptSplit, Roster
from linviz.learn.data.split import HELD_OUT_SHARE, Split, SplitSettings, stratified_order

_ROUND_SIZES = [step * 10**power for power in range(5) for step in (10, 15, 20, 30, 40, 50, 75)]
_LEAST_TEST = 500
"""With fewer test images, the 95% interval of a score can be wider than ±4 points."""


def samples_of(whole: Split, roster: Roster, used: Collection[SplitSettings]) -> Iterator[Split]:
    """Ever larger samples with the classes in proportion. No image changes its part.

    `used` are the settings that runs and results refer to, whose meaning must not change.
    """
    classes = len(np.unique(roster.labels[whole.train]))
    for total in _ROUND_SIZES:
        validation = min(len(whole.validation), round(HELD_OUT_SHARE * total))
        train = min(len(whole.train), total - validation)
        if total >= len(whole.development):
            return
        if train >= min(2 * classes, len(whole.train)):
            sample = _sample(whole, roster, train, validation)
            if sample.settings not in used or _means(roster, sample):
                yield sample


def with_sample(roster: Roster, sample: Split) -> Roster:
    """A roster under which the sample's settings mean that sample."""
    if _means(roster, sample):
        return roster
    others = (kept for kept in roster.kept_splits if kept.split.settings != sample.settings)
    return replace(roster, kept_splits=(KeptSplit(sample.settings, sample), *others))


def _sample(whole: Split, roster: Roster, train: int, validation: int) -> Split:
    """An ordinary split if one will do, since that can be enlarged by typing a size."""
    seed = whole.settings.seed
    # A test part that was cut from the training files stays whole, or validation would move in.
    for test in (min(len(whole.test), max(_LEAST_TEST, validation)), len(whole.test)):
        settings = SplitSettings(train, validation, test, seed)
        if _lies_within(ordinary := roster.split(settings), whole):
            return ordinary
    train_rows, validation_rows = (
        np.sort(stratified_order(rows, roster.labels, seed)[:size])
        for rows, size in ((whole.train, train), (whole.validation, validation))
    )
    return Split(train_rows, validation_rows, whole.test, settings)


def _lies_within(inner: Split, outer: Split) -> bool:
    return all(np.isin(inner.part(name), outer.part(name)).all() for name in PARTS)


def _means(roster: Roster, sample: Split) -> bool:
    meant = roster.split(sample.settings)
    return meant.settings == sample.settings and _lies_within(meant, sample)
