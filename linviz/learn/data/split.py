"""Which images train, which validate, and which wait for the final test."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Ints
from linviz.learn.base.errors import LinvizError, require_choice, require_flag, require_number
from linviz.learn.data.dataset import PARTS, TEST, TRAIN, VALIDATION, Dataset

HELD_OUT_SHARE = 0.2
DEFAULT_MOST = {VALIDATION: 1_000, TEST: 10_000}
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class SplitSettings:
    """The sizes asked for. None leaves a size to linviz."""

    train: int | None = None
    val: int | None = None
    test: int | None = None
    seed: int = 0
    ordered: bool = False

    def __post_init__(self) -> None:
        for name, size, least in zip(PARTS, self.sizes, (1, 0, 0), strict=True):
            if size is not None:
                require_number(f"The {name} size", size, least, np.inf, whole=True)
        require_number("The seed", self.seed, 0, MAX_SEED, whole=True)
        require_flag("The choice of file order", self.ordered)

    @property
    def sizes(self) -> tuple[int | None, int | None, int | None]:
        return self.train, self.val, self.test


@dataclass(frozen=True, eq=False)
class Split:
    """Three disjoint sets of image indices, each ascending."""

    train: Ints
    validation: Ints
    test: Ints
    settings: SplitSettings
    """The settings with every size filled in. Equal settings mean an equal split."""

    @property
    def development(self) -> Ints:
        """The training and validation images: all that may be looked at freely."""
        return np.concatenate([self.train, self.validation])

    def part(self, name: str) -> Ints:
        require_choice("The split", name, PARTS)
        return getattr(self, name)

    def held_out(self, name: str) -> Ints:
        """The images to score on, which must exist."""
        require_choice("The split to score on", name, PARTS[1:])
        if not len(self.part(name)):
            raise LinvizError(
                f"The {name} split is empty, so there is nothing to score. "
                "Give it some images, or score on another split."
            )
        return self.part(name)

    def part_of(self, index: int) -> str | None:
        return next((name for name in PARTS if index in self.part(name)), None)


def stratified_order(indices: Ints, labels: Ints, seed: int) -> Ints:
    """A shuffle that begins with one image of each class, then keeps the classes in proportion."""
    # RandomState's stream is frozen, so a stored seed means the same split under any NumPy.
    shuffled = indices[np.random.RandomState(seed).permutation(len(indices))]
    classes = labels[shuffled]
    counts = np.bincount(classes)
    rank = np.empty(len(shuffled))
    rank[np.argsort(classes, kind="stable")] = np.arange(len(shuffled))
    rank -= (np.cumsum(counts) - counts)[classes]
    position = np.where(rank == 0, 0.0, (rank + 0.5) / counts[classes])
    return shuffled[np.argsort(position, kind="stable")]


def make_split(dataset: Dataset, settings: SplitSettings) -> Split:
    """Use the files' own validation and test parts. Cut a missing one from the training files."""
    pools: list[Ints] = [np.flatnonzero(dataset.origin == p) for p in (TRAIN, VALIDATION, TEST)]
    sizes = _sizes(dataset, pools, settings)
    if not settings.ordered:
        pools = [stratified_order(pool, dataset.labels, settings.seed) for pool in pools]
    train, rest = np.split(pools[TRAIN], [sizes[TRAIN]])
    if not settings.ordered:
        # Held-out images come from the far end, so they stay the same when Train gets smaller.
        rest = rest[::-1]
    parts = {}
    for part in (VALIDATION, TEST) if settings.ordered else (TEST, VALIDATION):
        if len(pools[part]):
            parts[part] = pools[part][: sizes[part]]
        else:
            parts[part], rest = np.split(rest, [sizes[part]])
    filled = SplitSettings(*sizes, seed=settings.seed, ordered=settings.ordered)
    return Split(np.sort(train), np.sort(parts[VALIDATION]), np.sort(parts[TEST]), filled)


def _sizes(dataset: Dataset, pools: list[Ints], settings: SplitSettings) -> tuple[int, int, int]:
    asked, available = settings.sizes, len(pools[TRAIN])
    cut = [part for part in (TEST, VALIDATION) if not len(pools[part])]
    sizes = {}
    for part in (VALIDATION, TEST):
        size = asked[part]
        sizes[part] = len(pools[part]) if size is None else size
        if part not in cut and sizes[part] > len(pools[part]):
            raise LinvizError(
                f"{size:,} {PARTS[part]} images were asked for, "
                f"but the {PARTS[part]} files of {dataset.name} hold {len(pools[part]):,}."
            )
    needed = (settings.train or 1) + sum(sizes[part] for part in cut)
    if needed > available:
        raise LinvizError(
            f"This split needs {needed:,} images from the training files of {dataset.name}, "
            f"which hold {available:,}. Choose smaller sizes."
        )
    # Files that bring a validation part have been split on purpose: no test part is added.
    free = [part for part in cut if asked[part] is None] if VALIDATION in cut else []
    left = available - sum(sizes[part] for part in cut)
    room = max(0, left - (settings.train or int(np.count_nonzero(dataset.counts(pools[TRAIN])))))
    for position, part in enumerate(free):
        wanted = min(DEFAULT_MOST[part], max(1, round(HELD_OUT_SHARE * left)))
        sizes[part] = min(wanted, room // (len(free) - position))
        left, room = left - sizes[part], room - sizes[part]
    return settings.train or left, sizes[VALIDATION], sizes[TEST]
