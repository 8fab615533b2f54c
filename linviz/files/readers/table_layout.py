"""Working out, from a table's first rows, where its header, labels and pixels are."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from linviz.files.readers.pixels import flat_shape
from linviz.files.safety import BadFileError

_LABEL_NAMES = re.compile(
    r"(labels?|class(es)?|target|category|digit|character|y)([ _]?(name|id))?"
)
_INDEX_NAMES = {"", "id", "index", "unnamed: 0", "row", "#"}


def trimmed(row: list[str]) -> list[str]:
    """A row without the empty cells that spreadsheets leave at its end."""
    while row and not row[-1].strip():
        row.pop()
    return row


def number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def find_separator(lines: list[str]) -> str:
    """The one that cuts the typical line into the most cells. Decimal commas are fewer."""

    def cells(separator: str) -> float:
        rows = csv.reader(lines[:20], delimiter=separator, skipinitialspace=True)
        counts = [count for row in rows if (count := len(trimmed(row)))]
        return max(counts, default=0) * (0.5 if separator in ", " else 1)

    return max(";\t|, ", key=cells)


@dataclass(frozen=True)
class Layout:
    first_row: int
    """How many non-empty rows come before the images: titles and the header."""
    header: list[str]
    width: int
    label: int
    skip: int
    """Leading columns that are empty or number the rows."""

    def pixels(self, row: list[str]) -> list[str]:
        return row[self.skip : self.label] + row[self.label + 1 :]


def _is_header(row: list[str]) -> bool:
    """Words where the pixels should be, or the column numbers that pandas writes."""
    inner = [number(cell) for cell in row[1:-1] if cell.strip()]
    counting = len(inner) > 8 and None not in inner and inner[0] in (0, 1)
    counting = counting and (np.diff(np.array(inner)) == 1).all()
    named = any(
        _LABEL_NAMES.fullmatch(cell.strip().lower()) for cell in (row[0], row[-1]) if len(cell) > 1
    )
    return bool(counting or named or inner.count(None) > len(inner) / 2)


def _unlike(column: list[float], neighbour: list[float]) -> float:
    """The Kolmogorov–Smirnov distance: a pixel's values resemble those of the next pixel."""
    own, other = np.sort(column), np.sort(neighbour)
    places = np.concatenate([own, other])
    below = np.searchsorted(own, places, "right") - np.searchsorted(other, places, "right")
    return float(np.abs(below).max() / len(own))


def _label_column(header: list[str], rows: list[list[str]], first: int, last: int) -> int:
    names = [cell.strip().lower() for cell in header]
    named = [column for column, name in enumerate(names) if _LABEL_NAMES.fullmatch(name)]
    if len(named) == 1:
        return named[0]
    ends = (first, first + 1), (last, last - 1)
    if header:  # Pixels are named alike: pixel0, pixel1, ….
        stems = [re.sub(r"\d+", "", name) for name in names]
        odd = [end for end, inner in ends if stems[end] != stems[inner]]
        if len(odd) == 1:
            return odd[0]
    values = {column: [number(row[column]) for row in rows] for end in ends for column in end}
    worded = [end for end, _ in ends if values[end].count(None) > len(rows) / 2]
    if len(worded) == 1:
        return worded[0]
    known = {column: [value or 0 for value in own] for column, own in values.items()}
    whole = [end for end, _ in ends if all(float(value).is_integer() for value in known[end])]
    at_first, at_last = (_unlike(known[end], known[inner]) for end, inner in ends)
    if len(whole) == 1:
        return whole[0]
    if abs(at_first - at_last) >= 0.25:
        return first if at_first > at_last else last
    raise BadFileError(
        "it is not clear whether the first or the last column holds the labels. "
        "Add a header row that names that column 'label'"
    )


def find_layout(rows: list[list[str]]) -> Layout:
    """`rows` are the first non-empty rows, trimmed."""
    widths = Counter(len(row) for row in rows if len(row) >= 5)
    if not widths:
        raise BadFileError("it has no rows of a label and the pixels of an image")
    width = max(widths, key=lambda count: widths[count] * count)
    start = next(
        n for n, row in enumerate(rows) if sum(map(bool, row)) > width / 2 or len(row) == width
    )
    header = rows[start] if _is_header(rows[start]) else []
    if header and len(header) != width:
        raise BadFileError(f"its header has {len(header):,} cells, but its rows have {width:,}")
    start += bool(header)
    body = [row for row in rows[start:] if len(row) == width and row != header]
    if not body:
        raise BadFileError("it has a header but no images")
    skip = next(column for column in range(width) if any(row[column].strip() for row in body))
    if header and header[skip].strip().lower() in _INDEX_NAMES and not flat_shape(width - skip - 1):
        skip += 1
    if not flat_shape(width - skip - 1):
        hint = "it has no label column" if flat_shape(width - skip) else "that is no square image"
        raise BadFileError(
            f"its rows have {width - skip:,} cells, so {hint}. "
            "A row is a label and the pixels of one square image, grey or RGB"
        )
    return Layout(start, header, width, _label_column(header, body, skip, width - 1), skip)
