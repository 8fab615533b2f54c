"""Picture folders as the first release read them, for experiments that were made with it."""

import os
from collections.abc import Collection
from pathlib import Path

from linviz.files import picture
from linviz.files.readers.layouts.pictures import Picture
from linviz.files.readers.layouts.tree import outer_folders
from linviz.files.readers.listing import FileEntry, FileListing, part_in_name, without_part
from linviz.files.safety import BadFileError
from linviz.learn.data.dataset import TRAIN, Skipped


def _is_picture(entry: FileEntry) -> bool:
    return os.path.splitext(entry.name)[1] in picture.suffixes(rules=1)


def _are_splits(names: Collection[str]) -> bool:
    """Whether these folder names are the splits of one set.

    True for `train` and `test`, or `seg_train` and `seg_test`. False for `train` and `test tube`.
    """
    parts = {part_in_name(name) for name in names}
    return len(parts) > 1 and None not in parts and len(set(map(without_part, names))) == 1


def sort_pictures(listing: FileListing) -> tuple[list[Picture], list[Skipped]]:
    """Give each file a split and a class from its folders, and list the pictures with none."""
    pictures = [entry for entry in listing.entries if _is_picture(entry)]
    outer = outer_folders({entry.segments[:-1] for entry in pictures})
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
            path = (listing.name,) if _is_picture(entry) else ()
        part: int | None = TRAIN
        if split_first and path:
            part, path = part_in_name(path[0]), path[1:]
            path = path[1:] if len(path) > 1 and path[0] == entry.segments[len(outer)] else path
        elif split_last and len(path) > 1:
            part = part_in_name(path[1])
        if path and part is not None:
            photos.append(Picture(entry, part, path[0]))
        elif _is_picture(entry):  # Report stray pictures, but not READMEs and licences.
            where = "a train, val or test folder" if part is None else "a class folder"
            skipped.append(Skipped(str(entry), f"it is not in {where}"))
    return sorted(photos, key=lambda photo: photo.part), skipped


def top_folder(file: Path) -> Path:
    """The top folder of the data set that this picture belongs to."""

    def is_split(folder: Path) -> bool:
        if part_in_name(folder.name) is None:
            return False
        siblings = (other.name for other in folder.parent.iterdir() if other.is_dir())
        return any(_are_splits((folder.name, name)) for name in siblings)

    root = file.parent.parent
    if root.name == root.parent.name:
        root = root.parent
    return root.parent if is_split(root) or is_split(file.parent) else root
