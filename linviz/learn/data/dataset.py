"""Labelled images, as they were read from their files."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from linviz.learn.base.arrays import Bytes, Ints, Shape
from linviz.learn.base.work import Report, silent
from linviz.learn.data.reading import ReadingReport

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Skipped:
    """A file or a row that was left out, and why."""

    path: str
    reason: str


class Unlabelled(Skipped):
    """A picture that was left out only because it has no class."""


class Originals(Protocol):
    """The files from which the images were scaled down. Any thread may call it."""

    def read(self, index: int, report: Report = silent) -> bytes:
        """Raises `LinvizError` if the file is gone or has changed. The first call may be slow."""

    def path(self, index: int) -> str:
        """The file on the disk, or the archive that holds it."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    images: Bytes
    """N × H × W × C, with one channel if the whole set is grey."""
    labels: Ints
    """Each image's index into `classes`."""
    classes: tuple[str, ...]
    origin: Ints
    """The part in which the files put each image: TRAIN, VALIDATION or TEST."""
    file_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    file_hashes: bytes = b""
    """For photos, each file's SHA-256. Their pixels may differ between JPEG decoders."""
    source_files: tuple[str, ...] = ()
    """The paths of the files on the disk that the set was read from."""
    reading: ReadingReport = field(default_factory=ReadingReport)
    originals: Originals | None = None
    """For a set of picture files."""

    def __len__(self) -> int:
        return len(self.images)

    @property
    def shape(self) -> Shape:
        _, height, width, channels = self.images.shape
        return height, width, channels

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the images, their order and their labels, wherever they are stored."""
        content = hashlib.sha256(repr(self.images.shape).encode())
        if self.file_hashes:
            content.update(hashlib.sha256(self.file_hashes).hexdigest().encode())
        else:
            content.update(np.ascontiguousarray(self.images).data)
        content.update(self.labels.astype("<i4").tobytes())
        content.update(self.origin.astype("u1").tobytes())
        return content.hexdigest()

    def counts(self, indices: Ints) -> Ints:
        """How many of these images each class has."""
        return np.bincount(self.labels[indices], minlength=len(self.classes))

    def describe(self, index: int) -> str:
        """An image's file name, or else its position in the files."""
        return self.file_names[index] if self.file_names else f"image {index:,}"
