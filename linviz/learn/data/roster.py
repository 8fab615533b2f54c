"""Who is who in a data set, so that work on it survives when images are added, moved or deleted."""

import hashlib
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Ints, pieces
from linviz.learn.base.work import in_parallel
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.split import Split, SplitSettings, make_split

NEW = -1


@dataclass(frozen=True, eq=False)
class KeptSplit:
    """A split from before the set changed. Its settings alone would now give another one."""

    asked: SplitSettings
    split: Split


@dataclass(frozen=True, eq=False)
class Roster:
    """One entry for each image."""

    contents: Array
    """A 64-bit hash of the image's file, or of its pixels."""
    names: Array
    """A 64-bit hash of the file's name. Empty if the images are not files."""
    labels: Ints
    origin: Ints
    kept_splits: tuple[KeptSplit, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> "Roster":
        names = b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in dataset.file_names)
        contents = _content_hashes(dataset)
        return cls(contents, np.frombuffer(names, "<u8"), dataset.labels, dataset.origin)

    def __len__(self) -> int:
        return len(self.labels)

    def split(self, settings: SplitSettings, name: str = "the data set") -> Split:
        """The split that these settings mean for this document."""
        for kept in self.kept_splits:
            if settings in (kept.asked, kept.split.settings):
                return kept.split
        no_pixels = np.empty((len(self), 0, 0, 0), np.uint8)
        made = make_split(Dataset(name, no_pixels, self.labels, (), self.origin), settings)
        same = (kept.split for kept in self.kept_splits if kept.split.settings == made.settings)
        return next(same, made)

    def find(self, new: "Roster") -> Ints:
        """For each image of `new`, its position here, or NEW.

        An image is the same if its content is, whatever its name. Failing that, it is an edited
        version of the one that had its name.
        """
        found, taken = np.full(len(new), NEW), np.zeros(len(self), bool)
        keys = [(self.contents, new.contents)]
        if len(self.names) and len(new.names):
            both = self.contents ^ self.names, new.contents ^ new.names
            keys = [both, *keys, (self.names, new.names)]
        for old_keys, new_keys in keys:
            free: dict[int, deque[int]] = defaultdict(deque)
            for position in np.flatnonzero(~taken).tolist():
                free[int(old_keys[position])].append(position)
            for position in np.flatnonzero(found == NEW).tolist():
                if candidates := free.get(int(new_keys[position])):
                    found[position] = candidates.popleft()
            taken[found[found != NEW]] = True
        return found

    def shared_with(self, other: "Roster") -> float:
        """The share of the smaller set's images that both sets hold."""
        smaller, larger = sorted((self.contents, other.contents), key=len)
        return float(np.isin(smaller, larger).mean())


def _content_hashes(dataset: Dataset) -> Array:
    if dataset.file_hashes:
        return np.frombuffer(dataset.file_hashes, "<u8")[::4].copy()
    # Each four pixel values are multiplied by their own random number, and summed modulo 2⁶⁴.
    rows = dataset.images.reshape(len(dataset), -1)
    padding = -rows.shape[1] % 4
    words = (rows.shape[1] + padding) // 4
    factors = np.frombuffer(np.random.RandomState(0).bytes(8 * words), "<u8") | 1

    def hashes(piece: slice) -> Array:
        padded = np.pad(rows[piece], ((0, 0), (0, padding))) if padding else rows[piece]
        return np.einsum("ij,j->i", np.ascontiguousarray(padded).view("<u4"), factors)

    return np.concatenate(in_parallel(hashes, pieces(len(rows), rows.shape[1], 1 << 24)))
