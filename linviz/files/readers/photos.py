"""Pictures in a folder for each class, with or without train, val and test levels."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linviz.files import picture
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.listing import FileEntry, FileListing, part_in_name, without_part
from linviz.files.readers.photo_decoding import decode_pictures
from linviz.files.safety import BadFileError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import TRAIN, Skipped


@dataclass(frozen=True, slots=True)
class _Photo:
    entry: FileEntry
    part: int
    label: str


def _recognizes(entry: FileEntry) -> bool:
    return os.path.splitext(entry.name)[1] in picture.SUFFIXES


def _outer_folders(folders: set[tuple[str, ...]]) -> tuple[str, ...]:
    """The outer folders above the classes and splits, such as the one that a zip unpacks to."""
    depth = 0
    while True:
        above, folders = min(folders)[:depth], {folder for folder in folders if len(folder) > depth}
        if len({folder[depth] for folder in folders}) != 1 or max(map(len, folders)) == depth + 1:
            return above
        depth += 1


def _are_splits(names: Collection[str]) -> bool:
    """Whether these folder names are the splits of one set.

    True for `train` and `test`, or `seg_train` and `seg_test`. False for `train` and `test tube`.
    """
    parts = {part_in_name(name) for name in names}
    return len(parts) > 1 and None not in parts and len(set(map(without_part, names))) == 1


def dataset_folder(file: Path) -> Path:
    """The top folder of the data set that this picture belongs to."""

    def is_split(folder: Path) -> bool:
        if part_in_name(folder.name) is None:
            return False
        siblings = (other.name for other in folder.parent.iterdir() if other.is_dir())
        return any(_are_splits((folder.name, name)) for name in siblings)

    root = file.parent.parent
    if root.name == root.parent.name:  # Unpacking an archive often gives pets/pets/.
        root = root.parent
    if is_split(root) or is_split(file.parent):
        root = root.parent
    if Path.home().is_relative_to(root) or root == root.parent:
        raise BadFileError("it is one picture, not part of a set with a folder for each class")
    return root


def _label_by_folder(
    listing: FileListing, pictures: list[FileEntry]
) -> tuple[list[_Photo], list[Skipped]]:
    """Give each file a split and a class from its folders, and list the pictures with none."""
    outer = _outer_folders({entry.segments[:-1] for entry in pictures})
    folders = {e.segments[len(outer) : -1] for e in pictures if e.segments[: len(outer)] == outer}
    nested = [folder for folder in folders if len(folder) > 1]
    # A folder named `train` is a split if it holds folders, but a class if it holds pictures.
    split_first = any(part_in_name(folder[0]) is not None for folder in nested)
    split_last = bool(nested) and all(part_in_name(folder[1]) is not None for folder in nested)
    if not nested and _are_splits([folder[0] for folder in folders if folder]):
        raise BadFileError(
            "its pictures lie directly in train and test folders, so they have no classes. "
            "Put them in a subfolder for each class"
        )
    photos, skipped = [], []
    for entry in listing.entries:
        path = entry.segments[len(outer) : -1] if entry.segments[: len(outer)] == outer else ()
        if folders == {()}:
            path = (listing.name,) if _recognizes(entry) else ()
        part: int | None = TRAIN
        if split_first and path:
            part, path = part_in_name(path[0]), path[1:]
            path = path[1:] if len(path) > 1 and path[0] == entry.segments[len(outer)] else path
        elif split_last and len(path) > 1:
            part = part_in_name(path[1])
        if path and part is not None:
            photos.append(_Photo(entry, part, path[0]))
        elif _recognizes(entry):  # Report stray pictures, but not READMEs and licences.
            where = "a train, val or test folder" if part is None else "a class folder"
            skipped.append(Skipped(str(entry), f"it is not in {where}"))
    return sorted(photos, key=lambda photo: photo.part), skipped


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    photos, skipped = _label_by_folder(listing, recognized)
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
    )


def outrank_other_formats(listing: FileListing, pictures: list[FileEntry]) -> bool:
    """Whether these pictures are the data set, and not just figures that lie beside one."""
    return len({entry.segments[:-1] for entry in pictures}) > 1


READER = Reader(_recognizes, _read)
