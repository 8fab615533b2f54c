"""Pictures in a folder for each class, with or without train, val and test levels."""

from pathlib import Path

import numpy as np

from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.layouts import first_release, sorting, words
from linviz.files.readers.layouts.pictures import is_picture
from linviz.files.readers.listing import FileEntry, FileListing
from linviz.files.readers.photo_decoding import decode_pictures
from linviz.files.safety import BadFileError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.reading import ReadingReport


def dataset_folder(file: Path) -> Path:
    """The top folder of the data set that this picture belongs to."""

    def is_split(folder: Path) -> bool:
        if words.part_of(folder.name) is None:
            return False
        siblings = (other.name for other in folder.parent.iterdir() if other.is_dir())
        return any(words.are_splits((folder.name, name)) for name in siblings)

    root = file.parent.parent
    if root.name == root.parent.name:  # Unpacking an archive often gives pets/pets/.
        root = root.parent
    if is_split(root) or is_split(file.parent):
        root = root.parent
    if Path.home().is_relative_to(root) or root == root.parent:
        raise BadFileError("it is one picture, not part of a set with a folder for each class")
    return root


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    if options.reading.rules == 1:
        photos, skipped = first_release.sort_pictures(listing, recognized)
        how = ReadingReport("The classes come from the folders, as linviz first read this set.")
    else:
        photos, skipped, how = sorting.sort_pictures(listing, options.reading)
    images, outcomes = decode_pictures([photo.entry for photo in photos], options, report)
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


def outrank_other_formats(listing: FileListing, pictures: list[FileEntry]) -> bool:
    """Whether these pictures are the data set, and not just figures that lie beside one."""
    return len({entry.segments[:-1] for entry in pictures}) > 1


READER = Reader(is_picture, _read)
