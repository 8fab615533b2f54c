"""npz files in the Keras and MedMNIST layouts, or with plain x and y."""

import re
from typing import IO
from zipfile import ZipFile

from linviz.files.npy import Npz
from linviz.files.readers.base import Contents, Reader, ReadOptions, StoredPart, join_parts
from linviz.files.readers.listing import FileEntry, FileListing, part_in_name
from linviz.files.safe_pickle import text
from linviz.files.safety import BadFileError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import PARTS, TRAIN

_IMAGES = {"x", "images", "image", "imgs", "data"}
_LABELS = {"y", "labels", "label", "target", "targets"}
_CLASS_NAMES = ("class_names", "classes", "label_names", "target_names")


def _by_part(names: list[str], words: set[str]) -> dict[int, str]:
    """Each part's array whose name has one of `words`: `x_train`, `train_images` or plain `x`."""
    found: dict[int, str] = {}
    for name in names:
        other_words = [word for word in re.findall(r"[a-z]+", name) if part_in_name(word) is None]
        if len(other_words) == 1 and other_words[0] in words:
            first = found.setdefault(part_in_name(name) or TRAIN, name)
            if first != name:
                raise BadFileError(f"it has both '{first}' and '{name}', and only one can be used")
    return found


def holds_images(names: list[str]) -> bool:
    return bool(_by_part(names, _IMAGES))


def lacks_images(stream: IO[bytes]) -> bool:
    with ZipFile(stream) as archive:
        return not holds_images(Npz(archive).names)


def _class_names(arrays: Npz) -> list[str]:
    """The stored class names, if any. An array of numbers, such as `classes`, is ignored."""
    for key in _CLASS_NAMES:
        if key in arrays.names and (names := arrays[key]).dtype.kind in "SU":
            return [text(name) for name in names.ravel().tolist()]
    return []


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    if len(recognized) > 1:
        raise BadFileError("it holds several npz files. Open the one that you want")
    with recognized[0].open() as stream, ZipFile(stream) as archive:
        arrays = Npz(archive)
        images, labels = _by_part(arrays.names, _IMAGES), _by_part(arrays.names, _LABELS)
        if not images:
            raise BadFileError(
                f"its arrays are named {', '.join(arrays.names) or 'nothing'}. Name them x and y, "
                "images and labels, or x_train, y_train, x_test and y_test"
            )
        for part in images.keys() ^ labels.keys():
            lacking = "labels" if part in images else "images"
            raise BadFileError(f"its {PARTS[part]} part has no {lacking}")
        parts = [
            StoredPart(str(recognized[0]), part, arrays.open(images[part]), arrays[labels[part]])
            for part in sorted(images)
        ]
        return join_parts(parts, report, _class_names(arrays))


READER = Reader(lambda entry: entry.name.endswith(".npz"), _read)
