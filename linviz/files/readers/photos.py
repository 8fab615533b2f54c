"""Pictures whose classes come from their folders, their names or a table beside them."""

import os
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.layouts import (
    first_release,
    name_labels,
    records,
    sample_zips,
    sorting,
    tables,
)
from linviz.files.readers.layouts.finder import Finder
from linviz.files.readers.layouts.pictures import Picture, is_picture
from linviz.files.readers.layouts.top_folder import dataset_folder, labelled_set
from linviz.files.readers.listing import FileEntry, FileListing
from linviz.files.readers.photo_decoding import decode_set
from linviz.files.safety import BadFileError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.reading import ReadingReport

__all__ = [
    "READER",
    "dataset_folder",
    "label_files",
    "labelled_set",
    "naming_tables",
    "outrank_other_formats",
]

_MOST_FIGURES = 20
"""More pictures than this, with classes in their names, are not just figures."""


def _recognizes(entry: FileEntry) -> bool:
    return is_picture(entry) or sample_zips.is_zip(entry)


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    with ExitStack() as stack:
        if options.reading.rules == 1:
            photos, skipped = first_release.sort_pictures(listing)
            how = ReadingReport("Classes come from the folders, as linviz first read this set.")
        else:
            opened = sample_zips.unpacked(listing, stack)
            folders = "the folders" if opened is listing else "the zips"
            photos, skipped, how = sorting.sort_pictures(opened, options.reading, folders)
        decoded = decode_set([photo.entry for photo in photos], options, report)
    images, outcomes = decoded.images, decoded.outcomes
    if scale := decoded.scale:
        how = replace(how, sentence=f"{how.sentence} {scale.sentence}", scale=scale)
    skipped += [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
    good = [row for row, outcome in enumerate(outcomes) if isinstance(outcome, bytes)]
    if not good:
        raise BadFileError(
            f"none of its pictures can be used. {skipped[0].path}: {skipped[0].reason}"
        )
    kept = [photos[row] for row in good]
    hashes = b"".join(outcome for outcome in outcomes if isinstance(outcome, bytes))
    return Contents(
        images if len(good) == len(images) else images[good],
        np.array([photo.label for photo in kept]),
        np.array([photo.part for photo in kept]),
        file_names=tuple(str(photo.entry) for photo in kept),
        skipped=(*listing.skipped, *skipped),
        file_hashes=hashes,
        reading=how,
    )


def outrank_other_formats(listing: FileListing, recognized: list[FileEntry]) -> bool:
    """Whether these pictures are the data set, and not just figures that lie beside one."""
    pictures = [Picture(entry) for entry in recognized if is_picture(entry)]
    if len({one.folder for one in pictures}) > 1 or sample_zips.are_samples(recognized):
        return True
    if not pictures:
        return False
    if tables.find_tables(listing.entries, Finder(pictures))[0]:
        return True
    are_most = 2 * sum(one.entry.size for one in pictures) > sum(e.size for e in listing.entries)
    return are_most and len(pictures) > _MOST_FIGURES and None in name_labels.choices(pictures)


def naming_tables(listing: FileListing, recognized: list[FileEntry]) -> set[FileEntry]:
    """The tables in which most rows name one of these pictures."""
    finder = Finder([Picture(entry) for entry in recognized if is_picture(entry)])
    found = tables.find_tables(listing.entries, finder)[0]
    return {table.entry for table in found if len(table.pictures) > len(table.unmatched)}


def label_files(listing: FileListing, how: ReadingReport) -> set[str]:
    """The paths of the tables that may hold the set's labels, which must not be written over."""
    named = {source.labels for _, source in how.sources if source.column}
    beside = {e.path for e in listing.entries if named and e.name.endswith(records.SUFFIXES)}
    return beside | set(filter(os.path.isabs, named))


READER = Reader(_recognizes, _read)
