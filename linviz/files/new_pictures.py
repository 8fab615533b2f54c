"""Pictures to be classified, read exactly as the pictures of a data set were."""

import hashlib
import math
import os
import weakref
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from linviz.files import limits, picture
from linviz.files.encodings import encode_cached
from linviz.files.experiments.experiment import DataCard
from linviz.files.optional_formats import MissingLibraryError
from linviz.files.readers.choice import without_exports
from linviz.files.readers.layouts import sample_zips
from linviz.files.readers.layouts.pictures import is_picture
from linviz.files.readers.listing import (
    ARCHIVES,
    FileEntry,
    FileListing,
    file_entry,
    list_archive,
    list_folder,
    printable,
)
from linviz.files.readers.locating import locate
from linviz.files.readers.photo_decoding import hash_with_scale
from linviz.files.safety import BadFileError, cause, reading
from linviz.learn.base.arrays import Bytes, Shape, pieces
from linviz.learn.base.work import Report, in_parallel, silent
from linviz.learn.data.dataset import Dataset, Skipped
from linviz.learn.data.reading import ReadingReport
from linviz.learn.features.base import Representation
from linviz.learn.registry.representations import kind_of

_LARGEST_OTHER_FILE = 20 << 20
"""A file may be a picture whatever its name, but a film is not read just to find that out."""


class PictureFiles:
    """The `Originals` of new pictures. An archive stays open for as long as they are in use."""

    def __init__(self, entries: list[FileEntry], archive: str, open_archive: ExitStack) -> None:
        self.entries, self._archive = entries, archive
        weakref.finalize(self, open_archive.close)

    def read(self, index: int, report: Report = silent) -> bytes:
        with reading(self.entries[index]):
            return self.entries[index].read()

    def path(self, index: int) -> str:
        return self._archive or self.entries[index].path


@dataclass(frozen=True, eq=False)
class NewPictures:
    dataset: Dataset
    """Their names, their images and the files that were skipped. Its one class means nothing."""
    files: PictureFiles
    card: DataCard
    """The set whose pictures they were made to resemble."""

    def __len__(self) -> int:
        return len(self.dataset)

    def vectors(self, representation: Representation, report: Report) -> Bytes:
        if not kind_of(representation).needs_weights:
            return representation.encode_all(self.dataset.images, report)
        # A model that has seen only small images gets small ones, however sharp these are.
        seen = self.dataset if self.card.has_originals else replace(self.dataset, originals=None)
        encoding = encode_cached(representation, seen, report)
        encoding.prepare(np.arange(len(self)), report)
        return encoding.vectors


def _list_pictures(path: Path, stack: ExitStack, report: Report) -> FileListing:
    """The files in a folder or an archive, or else the one file."""
    if path.is_dir():
        return without_exports(list_folder(path, report))
    if path.exists() and not path.is_file():
        raise BadFileError("it is not an ordinary file")
    if path.name.lower().endswith(ARCHIVES):
        return list_archive(path, stack, report)
    name = printable(path.name)
    return FileListing(name, [file_entry(path, (name,))], [])


def read_new_pictures(
    path: Path, card: DataCard, shape: Shape, report: Report, only: Collection[str] | None = None
) -> NewPictures:
    """Bad files are skipped. With `only`, `path` is the card's set, and these name its files."""
    path = Path(os.path.abspath(path))
    with reading(printable(str(path))), ExitStack() as stack:
        if only is None:
            listing = _list_pictures(path, stack, report)
        else:
            listing = locate(path, card.location.reading, stack, report)[0]
            wanted = [e for e in sample_zips.unpacked(listing, stack).entries if str(e) in only]
            listing = replace(listing, entries=wanted, skipped=[])
        entries = listing.entries
        images, outcomes = _decode(entries, card, shape, report)
        skipped = [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
        skipped += listing.skipped
        good = [row for row, outcome in enumerate(outcomes) if isinstance(outcome, bytes)]
        if not good and not skipped:
            raise BadFileError("it holds no pictures")
        if not good:
            is_alone = path.is_file() and not listing.archive
            which = "" if is_alone else f"it holds no readable picture. {skipped[0].path}: "
            raise BadFileError(which + skipped[0].reason)
        files = PictureFiles([entries[row] for row in good], listing.archive, stack.pop_all())
    dataset = Dataset(
        name=listing.name,
        images=images if len(good) == len(images) else images[good],
        labels=np.zeros(len(good), np.intp),
        classes=("",),
        origin=np.zeros(len(good), np.uint8),
        file_names=tuple(map(str, files.entries)),
        skipped=tuple(skipped),
        file_hashes=b"".join(outcome for outcome in outcomes if isinstance(outcome, bytes)),
        source_files=tuple({files.path(row) for row in range(len(good))}),
        reading=ReadingReport(scale=card.scale),
        originals=files,
    )
    return NewPictures(dataset, files, card)


def _decode(
    entries: list[FileEntry], card: DataCard, shape: Shape, report: Report
) -> tuple[Bytes, list[bytes | Skipped]]:
    """A row for each file, and each file's hash or why it was skipped."""
    limits.check_amount(len(entries), len(entries) * math.prod(shape))
    images = np.empty((len(entries), *shape), np.uint8)

    def decode(row: int) -> bytes | Skipped:
        entry = entries[row]
        try:
            if entry.size > _LARGEST_OTHER_FILE and not is_picture(entry):
                raise BadFileError("it is not named like a picture")
            picture.check_file_size(entry.size)
            data = entry.read()
            image, _, _ = picture.decode(data, max(shape), card.scale, card.location.reading.rules)
            images[row] = picture.fit(image, shape)
        except MissingLibraryError as error:
            raise error.about(entry) from None
        except Exception as error:
            return Skipped(str(entry), cause(error))
        return hash_with_scale(hashlib.sha256(data).digest(), card.scale)

    mean_size = sum(entry.size for entry in entries) // max(1, len(entries))
    batches = in_parallel(
        lambda piece: [decode(row) for row in range(len(entries))[piece]],
        pieces(len(entries), mean_size + 2048, 512 << 10),
        report,
        f"Reading {len(entries):,} pictures",
    )
    return images, [outcome for batch in batches for outcome in batch]
