"""Reading a data set from its folder, its archive or any one of its files."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from linviz.files import limits, picture
from linviz.files.readers import cifar, idx, npz, photos, table
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.choice import READERS, choose_files, without_exports
from linviz.files.readers.labels import to_classes
from linviz.files.readers.listing import (
    ARCHIVES,
    FileEntry,
    FileListing,
    file_entry,
    list_archive,
    list_folder,
    printable,
)
from linviz.files.readers.pixels import finish_images
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.errors import require_number
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TRAIN, Dataset
from linviz.learn.data.reading import Reading

_KNOWN_FORMATS = "linviz reads CIFAR, IDX, npz, CSV, and pictures in a folder for each class"


def _locate(
    path: Path, stack: ExitStack, report: Report
) -> tuple[FileListing, Reader, list[FileEntry]]:
    """Find the data set at `path`: all of its files, its reader, and the files for that reader."""
    name = path.name.lower()
    readers: tuple[Reader, ...] = READERS
    if path.is_dir():
        listing = list_folder(path, report)
    elif path.stat().st_size == 0:
        raise BadFileError("it is empty")
    elif name.endswith(ARCHIVES):
        listing = list_archive(path, stack, report)
    elif path.suffix.lower() in picture.SUFFIXES:
        listing, readers = list_folder(photos.dataset_folder(path), report), (photos.READER,)
    else:
        entry = file_entry(path, (printable(path.name),))
        alone = FileListing(printable(path.name.removesuffix(".gz").rsplit(".", 1)[0]), [entry], [])
        for reader in (npz.READER, table.READER):
            if reader.recognizes(entry):
                return alone, reader, [entry]
        if idx.READER.recognizes(entry) or cifar.is_official_file(entry):
            listing = list_folder(path.parent, report, recursive=False, chosen=name)
            readers = (idx.READER,) if idx.READER.recognizes(entry) else (cifar.READER,)
        elif name.endswith(".txt"):
            return alone, table.READER, [entry]
        elif name.endswith(".linviz"):
            raise BadFileError("it is an experiment, not a data set. Open it in the window")
        else:
            raise BadFileError(f"it is not a kind of file that holds a data set. {_KNOWN_FORMATS}")
    listing = without_exports(listing)
    match, passed_over = choose_files(listing, readers)
    if match is None:
        raise BadFileError(f"no data set was found there. {_KNOWN_FORMATS}")
    return replace(listing, other_sets=tuple(passed_over)), *match


def _source_files(
    listing: FileListing, reader: Reader, recognized: list[FileEntry], contents: Contents
) -> tuple[str, ...]:
    if listing.archive:
        return (listing.archive,)
    paths = {entry.path for entry in recognized}
    if reader is cifar.READER:
        paths |= {entry.path for entry in listing.entries if cifar.is_official_file(entry)}
    elif reader is photos.READER:  # A picture in a class folder is read whatever its suffix.
        read = set(contents.file_names)
        paths |= {e.path for e in listing.entries if e.path not in paths and str(e) in read}
    return tuple(sorted(paths))


def read_dataset(
    path: Path, side: int | None = None, report: Report = silent, choices: Reading | None = None
) -> Dataset:
    """Read the data set at `path`, with its images cropped and scaled to `side` × `side`.

    If `side` is None, small images keep their size and large ones get `limits.DEFAULT_SIDE`.
    """
    if side is not None:
        require_number("The image size", side, limits.MIN_SIDE, limits.MAX_SIDE, whole=True)
    with reading(printable(str(path))), ExitStack() as stack:
        listing, reader, recognized = _locate(
            Path(os.path.abspath(path)), stack, stage(report, 0, 0.2)
        )
        options = ReadOptions(side, choices or Reading())
        contents = reader.read(listing, recognized, options, stage(report, 0.2, 0.95))
        labels, classes = to_classes(contents.labels, contents.class_names)
        origin = contents.origin.astype(np.uint8)
        return Dataset(
            name=contents.title or listing.name,
            images=finish_images(contents.images, side, stage(report, 0.95, 1)),
            labels=labels,
            classes=classes,
            origin=origin if TRAIN in origin else np.zeros_like(origin),
            file_names=contents.file_names,
            skipped=(*contents.skipped, *listing.other_sets),
            reading=contents.reading,
            file_hashes=contents.file_hashes,
            source_files=_source_files(listing, reader, recognized, contents),
        )
