"""Reading a data set from its folder, its archive or any one of its files."""

import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from linviz.files import limits, picture
from linviz.files.readers import cifar, idx, npz, photos, table
from linviz.files.readers.base import Reader
from linviz.files.readers.labels import to_classes
from linviz.files.readers.pixels import finish_images
from linviz.files.readers.source import (
    ARCHIVES,
    Entry,
    Source,
    archive_source,
    file_entry,
    folder_source,
    printable,
)
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.errors import require_number
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TRAIN, Dataset

READERS = (cifar.READER, idx.READER, photos.READER, npz.READER, table.READER)
"""In order of precedence, for a folder that holds files of several kinds."""

_KNOWN = "linviz reads CIFAR, IDX, npz, CSV, and pictures in a folder for each class"


def _first_claim(source: Source, readers: tuple[Reader, ...]) -> tuple[Reader, list[Entry]] | None:
    claims = [(r, own) for r in readers if (own := [e for e in source.entries if r.claims(e)])]
    if (
        len(claims) > 1
        and claims[0][0] is photos.READER
        and len({e.parts[:-1] for e in claims[0][1]}) == 1
    ):
        return claims[1]  # A few pictures beside a table illustrate it.
    return claims[0] if claims else None


def _locate(path: Path, stack: ExitStack, report: Report) -> tuple[Source, Reader, list[Entry]]:
    name = path.name.lower()
    readers: tuple[Reader, ...] = READERS
    if path.is_dir():
        source = folder_source(path, report)
    elif path.stat().st_size == 0:
        raise BadFileError("it is empty")
    elif name.endswith(ARCHIVES):
        source = archive_source(path, stack, report)
    elif path.suffix.lower() in picture.SUFFIXES:
        source, readers = folder_source(photos.set_folder(path), report), (photos.READER,)
    else:
        entry = file_entry(path, (printable(path.name),))
        alone = Source(printable(path.name.removesuffix(".gz").rsplit(".", 1)[0]), [entry], [])
        if claim := _first_claim(alone, (npz.READER, table.READER)):
            return alone, *claim
        if idx.READER.claims(entry) or cifar.belongs(entry):
            source = folder_source(path.parent, report, deep=False, chosen=name)
            readers = (idx.READER,) if idx.READER.claims(entry) else (cifar.READER,)
        elif name.endswith(".txt"):
            return alone, table.READER, [entry]
        elif name.endswith(".linviz"):
            raise BadFileError("it is an experiment, not a data set. Open it in the window")
        else:
            raise BadFileError(f"it is not a kind of file that holds a data set. {_KNOWN}")
    claim = _first_claim(source, readers)
    if claim is None:
        raise BadFileError(f"no data set was found there. {_KNOWN}")
    return source, *claim


def read_dataset(path: Path, side: int | None = None, report: Report = silent) -> Dataset:
    """Images are cropped and scaled to `side`. None keeps small ones as they are."""
    if side is not None:
        require_number("The image size", side, limits.MIN_SIDE, limits.MAX_SIDE, whole=True)
    with reading(printable(str(path))), ExitStack() as stack:
        source, reader, claimed = _locate(Path(os.path.abspath(path)), stack, stage(report, 0, 0.2))
        contents = reader.read(source, claimed, side, stage(report, 0.2, 0.95))
        labels, classes = to_classes(contents.labels, contents.class_names)
        origin = contents.origin.astype(np.uint8)
        return Dataset(
            name=contents.title or source.name,
            images=finish_images(contents.images, side, stage(report, 0.95, 1)),
            labels=labels,
            classes=classes,
            origin=origin if TRAIN in origin else np.zeros_like(origin),
            file_names=contents.file_names,
            skipped=contents.skipped,
            digest=contents.digest,
        )
