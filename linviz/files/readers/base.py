"""The interface of a reader, and the step that the IDX and npz readers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from linviz.files.npy import StoredArray
from linviz.files.readers.labels import label_vector
from linviz.files.readers.listing import FileEntry, FileListing
from linviz.files.readers.pixels import PixelStore, as_images, check_layout
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.arrays import Array, Bytes, Ints
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.reading import Reading, ReadingReport


@dataclass(frozen=True, eq=False)
class Contents:
    """What a reader returns. `read_dataset` turns it into a `Dataset`."""

    images: Bytes
    labels: Array
    """For each image, an index into `class_names` or, if that is empty, the class's name."""
    origin: Ints
    """For each image, the part that its file puts it in: TRAIN, VALIDATION or TEST."""
    class_names: Sequence[str] = ()
    title: str = ""
    file_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    file_hashes: bytes = b""
    reading: ReadingReport = field(default_factory=ReadingReport)


@dataclass(frozen=True)
class ReadOptions:
    side: int | None = None
    """Images are cropped and scaled to side × side. None keeps the size of small ones."""
    reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True)
class Reader:
    recognizes: Callable[[FileEntry], bool]
    """Whether a file's name marks it as part of this format."""
    read: Callable[[FileListing, list[FileEntry], ReadOptions, Report], Contents]
    """Takes the whole listing, and the entries that it has recognized."""


@dataclass(frozen=True, eq=False)
class StoredPart:
    """The training, validation or test part of a set, with its images not yet read."""

    file: str
    part: int
    images: StoredArray
    labels: Array


def join_parts(parts: list[StoredPart], report: Report, names: Sequence[str] = ()) -> Contents:
    """Read the images of all the parts into one array, a piece at a time."""
    parts = [part for part in parts if part.images.shape[:1] != (0,)]
    if not parts:
        raise BadFileError("it holds no images")
    shape, labels = parts[0].images.shape[1:], []
    for part in parts:
        with reading(part.file):
            check_layout(part.images.shape)
            labels.append(label_vector(part.labels))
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
            if part.images.stream.read(1):  # Reading to the end makes zip and gzip verify the CRC.
                raise BadFileError("it holds more than its header says")
    origin = np.repeat([part.part for part in parts], counts)
    return Contents(as_images(store.finish(), shape), np.concatenate(labels), origin, names)
