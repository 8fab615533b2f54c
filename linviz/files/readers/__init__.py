"""Reading a data set from its folder, its archive or any one of its files."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from linviz.files import limits
from linviz.files.readers import cifar, photos
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.choice import ANOTHER_SET
from linviz.files.readers.copies import without_copies
from linviz.files.readers.labels import to_classes
from linviz.files.readers.listing import FileEntry, FileListing, printable
from linviz.files.readers.locating import is_data_file, locate
from linviz.files.readers.pixels import finish_images
from linviz.files.readers.sentences import label_doubts, listed
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.errors import require_number
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TRAIN, Dataset, Skipped
from linviz.learn.data.reading import Doubt, LabelSource, Reading

__all__ = ["is_data_file", "read_dataset"]


def _check_source(reader: Reader, source: LabelSource) -> None:
    """Refuse a choice of labels that this format would have to ignore."""
    if source.labels:
        hint = ". Use --label-column to choose their column" if reader.has_columns else ""
        raise BadFileError(
            f"--labels is for sets of picture files, and this set holds its own labels{hint}"
        )
    if source.column and not reader.has_columns:
        raise BadFileError("--label-column is for tables, and this set has no columns")


def _other_sets(listing: FileListing) -> tuple[Doubt, ...]:
    others = [other.path for other in listing.other_sets if other.reason == ANOTHER_SET]
    if not others:
        return ()
    text = f"Another data set was passed over: {listed(others)}. To use it, open that file."
    return (Doubt("another set", text, needs_answer=False),)


def _source_files(
    listing: FileListing, reader: Reader, recognized: list[FileEntry], contents: Contents
) -> tuple[str, ...]:
    if listing.archive:
        return (listing.archive,)
    paths = {entry.path for entry in (*recognized, *contents.files)}
    if reader is cifar.READER:
        paths |= {entry.path for entry in listing.entries if cifar.is_official_file(entry)}
    elif reader is photos.READER:  # A picture in a class folder is read whatever its suffix.
        paths |= photos.label_files(listing, contents.reading)
        read = set(contents.file_names)
        paths |= {e.path for e in listing.entries if e.path not in paths and str(e) in read}
    return tuple(sorted(paths))


def read_dataset(
    path: Path,
    side: int | None = None,
    report: Report = silent,
    choices: Reading | None = None,
    folder: FileListing | None = None,
) -> Dataset:
    """Read the data set at `path`, with its images cropped and scaled to `side` × `side`.

    If `side` is None, small images keep their size and large ones get `limits.DEFAULT_SIDE`.
    `folder` holds the files of the folder at `path`, if the caller has already listed them.
    """
    if side is not None:
        require_number("The image size", side, limits.MIN_SIDE, limits.MAX_SIDE, whole=True)
    with reading(printable(str(path))), ExitStack() as stack:
        choices = choices or Reading()
        listing, (reader, recognized) = locate(
            Path(os.path.abspath(path)), choices, stack, stage(report, 0, 0.2), folder
        )
        files, copies = recognized, list[Skipped]()
        if reader is not photos.READER:
            _check_source(reader, choices.source)
            if reader is not cifar.READER and choices.rules > 1 and not listing.chosen:
                files, copies = without_copies(recognized)
        options = ReadOptions(side, choices)
        contents = reader.read(listing, files, options, stage(report, 0.2, 0.95))
        labels, classes = to_classes(contents.labels, contents.class_names)
        origin = contents.origin.astype(np.uint8)
        origin = origin if TRAIN in origin else np.zeros_like(origin)
        doubts = (*contents.reading.doubts, *_other_sets(listing))
        if reader is not photos.READER:
            doubts += label_doubts(labels, classes, origin)
        sentence = contents.reading.sentence or "Classes and splits come from the files."
        return Dataset(
            name=contents.title or listing.name,
            images=finish_images(contents.images, side, stage(report, 0.95, 1)),
            labels=labels,
            classes=classes,
            origin=origin,
            file_names=contents.file_names,
            skipped=(*contents.skipped, *copies, *listing.other_sets),
            reading=replace(contents.reading, sentence=sentence, doubts=doubts),
            file_hashes=contents.file_hashes,
            source_files=_source_files(listing, reader, recognized, contents),
        )
