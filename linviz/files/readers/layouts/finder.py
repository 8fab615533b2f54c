"""Finding the picture that a cell of a table names."""

import unicodedata
from collections import Counter, defaultdict
from itertools import takewhile

from linviz.files import picture
from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import FolderPath, Picture
from linviz.learn.data.dataset import TRAIN

_MOST_COMPARED = 8
"""Among more pictures of one name, only the table's folder or a cell of the row can decide."""


def _key(stem: str) -> str:
    """Spreadsheets drop the zeros in front of a number."""
    stem = unicodedata.normalize("NFC", stem).casefold()
    return (stem.lstrip("0") or "0") if stem.isdigit() else stem


def has_suffix(cell: str) -> bool:
    return "." in cell and f".{cell.rpartition('.')[2].lower()}" in picture.SUFFIXES


def _shared_end(folder: FolderPath, written: list[str]) -> int:
    pairs = zip(reversed(folder), reversed(written), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), pairs))


class Finder:
    """Names may come with or without their suffix and their folders."""

    def __init__(self, pictures: list[Picture]) -> None:
        self.folder_sizes = Counter(one.folder for one in pictures)
        self._by_stem: dict[str, list[Picture]] = defaultdict(list)
        self._by_folder_and_stem: dict[tuple[str, str], list[Picture]] = defaultdict(list)
        for one in pictures:
            key = _key(one.stem)
            self._by_stem[key].append(one)
            if one.folder:
                self._by_folder_and_stem[one.folder[-1].casefold(), key].append(one)

    def candidates(self, cell: str) -> list[Picture]:
        *folders, name = cell.replace("\\", "/").split("/")
        key = _key(name.rpartition(".")[0] if has_suffix(name) else name)
        if folders and (found := self._by_folder_and_stem.get((folders[-1].casefold(), key))):
            return found
        return self._by_stem.get(key, []) if name else []

    def is_name(self, cell: str) -> bool:
        return bool(self.candidates(cell))

    def find(self, cell: str, row: list[str], table: FolderPath, part: int | None) -> list[Picture]:
        """The pictures that fit the cell best. `table` is the table's folder, `part` the row's."""
        found = self.candidates(cell)
        if len(found) > _MOST_COMPARED:
            key, hints = _key(found[0].stem), (table[-1:], set(row) - {cell})
            near = (
                [
                    one
                    for name in own
                    for one in self._by_folder_and_stem.get((name.casefold(), key), ())
                ]
                for own in hints
            )
            found = next(filter(None, near), [])
        *folders, name = cell.replace("\\", "/").split("/")
        written = words.part_of_path(folders)
        if written is not None:  # train/1.png must not stand in for a missing test/1.png.
            found = [one for one in found if words.part_of_path(one.folder) in (None, written)]
        if not 1 < len(found) <= _MOST_COMPARED:
            return found
        fits = [
            (
                _shared_end(one.folder, folders),
                one.folder[: len(table)] == table,
                one.part == (part or TRAIN),
                one.entry.name == name.lower(),
                bool(one.folder) and one.folder[-1] in row,
            )
            for one in found
        ]
        best = max(fits)
        return [one for one, fit in zip(found, fits, strict=True) if fit == best]
