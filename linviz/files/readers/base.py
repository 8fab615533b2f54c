"""What a reader is, and the last steps that all of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from linviz.files.npy import StoredArray
from linviz.files.readers.labels import one_each
from linviz.files.readers.pixels import PixelStore, as_images, check_layout
from linviz.files.readers.source import Entry, Source
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.arrays import Array, Bytes, Ints
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Skipped


@dataclass(frozen=True, eq=False)
class Contents:
    images: Bytes
    labels: Array
    """One value an image: an index into `class_names`, or else the class's own name."""
    origin: Ints
    class_names: Sequence[str] = ()
    title: str = ""
    file_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    digest: str = ""


@dataclass(frozen=True)
class Reader:
    claims: Callable[[Entry], bool]
    """Whether a file's name marks it as part of this format."""
    read: Callable[[Source, list[Entry], int | None, Report], Contents]
    """Takes the source, the entries claimed and the side asked for."""


@dataclass(frozen=True, eq=False)
class StoredPart:
    file: str
    part: int
    images: StoredArray
    labels: Array


def join_parts(parts: list[StoredPart], report: Report, names: Sequence[str] = ()) -> Contents:
    """Stream the image arrays of the training, validation and test parts into one."""
    parts = [part for part in parts if part.images.shape[:1] != (0,)]
    if not parts:
        raise BadFileError("it holds no images")
    shape, labels = parts[0].images.shape[1:], []
    for part in parts:
        with reading(part.file):
            check_layout(part.images.shape)
            labels.append(one_each(part.labels))
            if part.images.shape[1:] != shape:
                raise BadFileError(
                    f"its images differ in shape from the first ones in {parts[0].file}: "
                    f"{part.images.shape[1:]} against {shape}"
                )
            if len(labels[-1]) != part.images.shape[0]:
                raise BadFileError(
                    f"it has {part.images.shape[0]:,} images but {len(labels[-1]):,} labels"
                )
    counts = [len(own) for own in labels]
    check_layout((sum(counts), *shape))
    store = PixelStore(sum(counts), int(np.prod(shape)))
    for part in parts:
        with reading(part.file):
            for rows in part.images.rows():
                store.add(rows)
                report(store.count / sum(counts), "Reading images")
            if part.images.stream.read(1):  # Reaching the end also checks the checksum.
                raise BadFileError("it holds more than its header says")
    origin = np.repeat([part.part for part in parts], counts)
    return Contents(as_images(store.finish(), shape), np.concatenate(labels), origin, names)
