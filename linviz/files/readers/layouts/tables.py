"""Finding the tables that name a set's pictures, and matching their rows to the pictures."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from linviz.files.readers.layouts import records, words
from linviz.files.readers.layouts.finder import Finder, has_suffix
from linviz.files.readers.layouts.pictures import Picture
from linviz.files.readers.listing import FileEntry
from linviz.files.safety import BadFileError, cause
from linviz.learn.data.dataset import TEST, TRAIN, VALIDATION, Skipped

_NOT_LABELS = re.compile(r"submission|b?box(es)?\b|readme|licen[cs]e")
_NAME_COLUMN = re.compile(r"file|image|img|path|name|photo|picture|(\b|_)id")
_PIXEL_COLUMN = re.compile(r"(pixel|px)[ _]?\d+|pixels|\d+x\d+")
_POSITIVE = re.compile(r"[0.]*[1-9][\d.]*")
_FLAGS = {"is valid": VALIDATION, "is val": VALIDATION, "is test": TEST}
_LARGEST = 256 << 20
_MOST_IN_A_FOLDER = 40
"""A folder with more tables than this has one for each picture, as sets for detection do."""
_ROWS_SAMPLED = 300
_TITLE_ROWS = 20


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a table that name exactly one picture."""

    entry: FileEntry
    pictures: list[Picture]
    columns: dict[str, list[str]]
    """All but the pictures' names and their splits."""
    parts: list[int | None]
    """What the column of splits says, if there is one."""
    unmatched: list[str]
    """The names in the other rows."""

    @property
    def part(self) -> int | None:
        return words.part_of_path(self.entry.segments[-2:])


def _name_column(rows: records.Rows, finder: Finder) -> int | None:
    """The column that names the most pictures. Row numbers lose a tie."""
    sample = rows[:_TITLE_ROWS] + rows[_TITLE_ROWS :: max(1, len(rows) // _ROWS_SAMPLED)]
    scores = []
    for at, cells in enumerate(zip_longest(*sample, fillvalue="")):
        names = [cell for cell in set(cells) if finder.is_name(cell)]
        if names:
            is_worded = not all(map(str.isdigit, names))
            is_headed = any(_NAME_COLUMN.search(cell.lower()) for cell in cells[:_TITLE_ROWS])
            scores.append((len(names) * (1 + is_worded + is_headed), -at))
    return -max(scores)[1] if scores else None


def _split_header(rows: records.Rows, at: int, finder: Finder) -> tuple[list[str], records.Rows]:
    """The columns' names, and the rows below any titles and header."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    width = max(width, at + 1)
    rows = [row if len(row) >= width else row + [""] * (width - len(row)) for row in rows]
    first = next(n for n, row in enumerate(rows) if finder.is_name(row[at]))
    body = rows[first : first + _ROWS_SAMPLED]
    values = {cell for row in body for cell in row if not cell.isdigit()} - {""}
    filled = max(sum(map(bool, row)) for row in body)
    header, start = [""] * width, first
    for n, row in enumerate(rows[: min(first, _TITLE_ROWS)]):
        own = sum(map(bool, row))
        if own < max(filled - 1, min(filled, 2)) - (not row[at]) or row[0].startswith("# "):
            continue
        is_numbered = row[at][-1:].isdigit() and not row[at].startswith("column ")
        if has_suffix(row[at]) or is_numbered or values.intersection(row):
            start = min(start, n)  # A row about a picture that is missing.
        else:
            header, start = row, n + 1
    names = [name or f"column {n}" for n, name in enumerate(header, 1)]
    names = [name if names.index(name) == n else f"{name} {n + 1}" for n, name in enumerate(names)]
    return names, [row for row in rows[start:] if row != header and row[at]]


def _parts(name: str, cells: list[str]) -> list[int | None] | None:
    """Each row's part, if this is a column of splits."""
    values, wording = set(cells) - {""}, " ".join(words.words(name))
    if wording in _FLAGS or wording.startswith("is train"):
        yes, no = (_FLAGS[wording], TRAIN) if wording in _FLAGS else (TRAIN, TEST)
        return [yes if cell.lower() in ("1", "true", "yes") else no for cell in cells]
    if not 0 < len(values) < 6 or None in (parts := set(map(words.part_of, values))):
        return None
    if len(parts) > 1 or all(map(words.is_only_a_split, values)):
        return list(map(words.part_of, cells))
    return None


def read_table(entry: FileEntry, finder: Finder) -> Table | None:
    """None if it does not name the pictures."""
    if entry.size > _LARGEST:
        raise BadFileError(f"it is larger than {_LARGEST >> 20} MiB")
    if holds_pixels(entry):
        return None
    rows = records.read_rows(entry, finder.is_name)
    if (at := _name_column(rows, finder)) is None:
        return None
    header, rows = _split_header(rows, at, finder)
    columns = {
        name: [row[n] if n < len(row) else "" for row in rows]
        for n, name in enumerate(header)
        if n != at
    }
    parts: list[int | None] = [None] * len(rows)
    for name in list(columns):
        if found := _parts(name, columns[name]):
            parts = found
            del columns[name]
    folder, own_part = entry.segments[:-1], words.part_of_path(entry.segments[-2:])
    named = [
        finder.find(row[at], row, folder, own_part if part is None else part)
        for row, part in zip(rows, parts, strict=True)
    ]
    kept = [n for n, own in enumerate(named) if len(own) == 1]
    pictures = [named[n][0] for n in kept]
    nearby = sum(finder.folder_sizes[folder] for folder in {one.folder for one in pictures})
    if not kept or (
        all(rows[n][at].isdigit() for n in kept)
        and _is_chance(entry, header[at], len(set(pictures)), nearby)
    ):
        return None
    return Table(
        entry,
        pictures,
        {name: own for name, cells in columns.items() if any(own := [cells[n] for n in kept])},
        [parts[n] for n in kept],
        [row[at] for row, own in zip(rows, named, strict=True) if len(own) != 1],
    )


def _is_chance(entry: FileEntry, column: str, named: int, nearby: int) -> bool:
    """Whether numbers only happen to be names of pictures, as those in a list of classes may."""
    is_meant = words.part_of(entry.name) is not None or re.search("file|im(g|age)", column.lower())
    return not is_meant and 2 * named <= nearby


def holds_pixels(entry: FileEntry) -> bool:
    """Whether it is a table with an image in each row, judging by its beginning."""
    if entry.name.endswith((".json", ".jsonl")):
        return False
    with entry.open() as stream:
        rows = records.text_rows(stream.read(50_000).decode("utf-8-sig", "replace"))
    return any(
        sum(bool(_PIXEL_COLUMN.fullmatch(cell.lower())) for cell in row) > 3
        or sum(bool(_POSITIVE.fullmatch(word)) for cell in row for word in cell.split()) > 48
        for row in rows[:_TITLE_ROWS]
    )


def find_tables(entries: list[FileEntry], finder: Finder) -> tuple[list[Table], list[Skipped]]:
    """The tables that name the pictures, and the ones that cannot be read."""
    entries = [entry for entry in entries if entry.name.endswith(records.SUFFIXES)]
    crowds = Counter((entry.segments[:-1], entry.name[-3:]) for entry in entries)
    tables, unreadable = [], []
    for entry in entries:
        is_crowded = crowds[entry.segments[:-1], entry.name[-3:]] > _MOST_IN_A_FOLDER
        if is_crowded or _NOT_LABELS.search(entry.name):
            continue
        try:
            if table := read_table(entry, finder):
                tables.append(table)
        except Exception as error:
            if not entry.name.endswith(".txt"):  # Text files are mostly notes.
                unreadable.append(Skipped(str(entry), cause(error)))
    return tables, unreadable
