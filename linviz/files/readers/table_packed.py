"""Tables that hold all the pixels of an image in one cell, as FER2013 does."""

import csv
from collections import Counter
from contextlib import suppress

from linviz.files.readers.pixels import flat_shape
from linviz.files.readers.table_layout import (
    Layout,
    holds_data,
    known_names,
    number,
    trimmed,
    with_label_among,
)

_LIST_MARKS = str.maketrans("[],\r\n", "     ")
_LINES_CHECKED = 12


def spaced(cell: str) -> str:
    """The numbers of a cell such as `0 255 7` or `[0, 255, 7]`, with only spaces between."""
    return cell.translate(_LIST_MARKS)


def _pixel_count(cell: str) -> int:
    values = spaced(cell).split()
    is_image = flat_shape(len(values)) and None not in map(number, values[:20])
    return len(values) if is_image else 0


def _find_header(rows: list[list[str]]) -> tuple[int, int] | None:
    """The position of the header, and the column of the pixels."""
    for first, row in enumerate(rows[:_LINES_CHECKED]):
        packed = [column for column, cell in enumerate(row) if _pixel_count(cell)]
        wide = [at for at in range(first) if 1 < len(row) <= len(rows[at])]
        if len(packed) == 1 and wide:
            at = max(reversed(wide), key=lambda at: known_names(rows[at]))
            name = rows[at][packed[0]].strip()
            is_name = any(map(str.isalpha, name)) and len(name.split()) < 4
            return (at, packed[0]) if is_name else None
    return None


def packed_separator(lines: list[str]) -> str | None:
    """The separator, if these first lines are those of such a table."""
    for separator in ",;\t|":
        with suppress(csv.Error):
            rows = csv.reader(lines[:_LINES_CHECKED], delimiter=separator, skipinitialspace=True)
            if _find_header(list(map(trimmed, rows))):
                return separator
    return None


def packed_layout(rows: list[list[str]], wanted: str) -> Layout | None:
    found = _find_header(rows)
    if found is None:
        return None
    at, pixels = found
    header, width = rows[at], len(rows[at])
    body = [row + [""] * (width - len(row)) for row in rows[at + 1 :] if row != header]
    counts = Counter(filter(None, (_pixel_count(row[pixels]) for row in body[:_LINES_CHECKED])))
    others = [c for c in range(width) if c != pixels and holds_data(header, body, c)]
    layout = Layout(at + 1, header, width, 0, [pixels], packed=counts.most_common(1)[0][0])
    return with_label_among(layout, body, others, wanted)
