"""Working out, from a table's first rows, where its header, labels and pixels are."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from linviz.files.readers.label_columns import named_column
from linviz.files.readers.listing import part_in_name
from linviz.files.readers.pixels import flat_shape
from linviz.files.safety import BadFileError
from linviz.learn.data.dataset import TEST, VALIDATION

_LABEL_NAMES = re.compile(
    r"(labels?|class(es)?|target|category|digit|character|y)([ _]?(name|id))?"
)
_INDEX_NAMES = re.compile(
    r"|unnamed: \d+|index|row|no\.?|(row|image)?[ _]?id|file[ _]?(name)?|path"
)
_SPLIT_NAMES = ("usage", "split", "subset", "set", "partition")
_CONTEST_PARTS = {"publictest": VALIDATION, "privatetest": TEST}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_FEWEST_PIXELS = 4
_CELLS_CHECKED = 60
"""How many cells are checked to tell a row of numbers from a row of words."""


class NoLabelsError(BadFileError):
    """The table has pixels but no labels, like the test file of a Kaggle competition."""

    def __init__(self) -> None:
        super().__init__("it has no label column, only the pixels of the images")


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


def _count_numbers(cells: list[str]) -> int:
    return sum(number(cell.strip(' "\r\n')) is not None for cell in cells[:_CELLS_CHECKED])


def find_separator(lines: list[str]) -> str:
    """The separator that splits a line into the most numbers.

    A space scores half, because spaces often only pad another separator.
    """

    def numbers(separator: str) -> float:
        rows = (
            line.split(None if separator == " " else separator, _CELLS_CHECKED) for line in lines
        )
        return max(map(_count_numbers, rows), default=0) * (0.5 if separator == " " else 1)

    return max(",;\t| ", key=numbers)


@dataclass(frozen=True)
class Layout:
    first_row: int
    """How many non-empty rows come before the images: titles and the header."""
    header: list[str]
    width: int
    label: int
    pixels: list[int]
    """The pixels' columns, in reading order."""
    candidates: tuple[int, ...] = ()
    """The columns that could hold the labels."""
    guessed: bool = False
    split: int | None = None
    """The column that puts each image in a part, if one does."""
    packed: int = 0
    """If one cell holds all the pixels of an image, how many they are."""

    def title(self, column: int) -> str:
        return _title(self.header, column)


def _title(header: list[str], column: int) -> str:
    """A column's name, or else its number."""
    return (header[column].strip() if header else "") or str(column + 1)


def part_in_cell(cell: str) -> int | None:
    return _CONTEST_PARTS.get(re.sub(r"[\W_]", "", cell.lower()), part_in_name(cell))


def _is_numbered_header(row: list[str]) -> bool:
    """Whether a row of numbers is the header that pandas writes: 0, 1, 2, …."""
    inner = [value for cell in row[1:-1] if (value := number(cell)) is not None]
    whole = np.unique(np.floor(inner))  # pandas renames a second column 0 to 0.1.
    worded = any(_LABEL_NAMES.fullmatch(cell.strip().lower()) for cell in row)
    if len(whole) < max(len(inner) - 1, 3 if worded else 9) or whole[0] not in (0, 1):
        return False
    return np.array_equal(whole, whole[0] + np.arange(len(whole)))


def _find_header(rows: list[list[str]]) -> tuple[list[str], int]:
    """The header, which may be empty, and the position of the first image."""
    numeric = (n for n, row in enumerate(rows) if _count_numbers(row) >= _FEWEST_PIXELS)
    first = next(numeric, None)
    if first is None:
        raise BadFileError("it has no rows of a label and the pixels of an image")
    if _is_numbered_header(rows[first]):
        return rows[first], first + 1
    wide = [n for n in range(first) if sum(map(bool, rows[n])) > max(3, len(rows[first]) / 2)]
    if not wide:
        return [], first
    at = max(wide, key=lambda n: len(set(rows[n])))
    return rows[at], at + 1


def _ks_distance(column: list[float], neighbour: list[float]) -> float:
    """How differently two columns' values are distributed (the Kolmogorov–Smirnov distance)."""
    own, other = np.sort(column), np.sort(neighbour)
    places = np.concatenate([own, other])
    below = np.searchsorted(own, places, "right") - np.searchsorted(other, places, "right")
    return float(np.abs(below).max() / len(own))


def _label_by_values(rows: list[list[str]], columns: list[int]) -> int:
    """Decide from the values whether the first or the last column holds the labels.

    It is the only one with words, or else the only one with whole numbers, or else the one that is
    less like the column beside it, since adjacent pixels have similar values.
    """
    ends = (columns[0], columns[1]), (columns[-1], columns[-2])
    values = {column: [number(row[column]) for row in rows] for end in ends for column in end}
    worded = [end for end, _ in ends if values[end].count(None) > len(rows) / 2]
    if len(worded) == 1:
        return worded[0]
    known = {column: [value or 0 for value in own] for column, own in values.items()}
    whole = [end for end, _ in ends if all(float(value).is_integer() for value in known[end])]
    if len(whole) == 1:
        return whole[0]
    at_first, at_last = (_ks_distance(known[end], known[inner]) for end, inner in ends)
    if abs(at_first - at_last) >= 0.25:
        return columns[0] if at_first > at_last else columns[-1]
    raise BadFileError(
        "it is not clear whether the first or the last column holds the labels. "
        "Add a header row that names that column 'label', or give its number to --label-column"
    )


def _label_by_name(names: list[str], columns: list[int]) -> int | None:
    named = [column for column in columns if names[column] == "label"]
    named = named or [column for column in columns if _LABEL_NAMES.fullmatch(names[column])]
    return named[0] if len(named) == 1 else None


def _in_reading_order(names: list[str], pixels: list[int]) -> list[int]:
    """Order pixel columns by the number in their names, so that pixel2 precedes pixel10."""
    matches = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", names[column]) for column in pixels]
    found = [match for match in matches if match]
    places = {int(match[2]) for match in found}
    if len(places) < len(pixels) or len({(match[1], match[3]) for match in found}) > 1:
        return pixels
    return [column for _, column in sorted(zip((int(m[2]) for m in found), pixels, strict=True))]


def with_label_among(
    layout: Layout, rows: list[list[str]], others: list[int], wanted: str
) -> Layout:
    """Find the labels and the split among the columns that are known not to be pixels."""
    if not others:
        raise NoLabelsError
    names = [_plain_name(cell) for cell in layout.header]
    values = {column: {row[column].strip() for row in rows} for column in others}
    splits = [
        column
        for column in others
        if names[column] in _SPLIT_NAMES
        and any(part_in_cell(v) is not None for v in values[column])
    ]
    others = [column for column in others if column not in splits] or others
    if wanted:
        label: int | None = others[named_column(list(map(layout.title, others)), wanted)]
    else:
        label = others[0] if len(others) == 1 else _label_by_name(names, others)
    guessed = label is None or (label in splits and not wanted)
    if label is None:  # Labels are never blank, and they vary, but less than other columns do.
        label = min(others, key=lambda c: ("" in values[c], len(values[c]) < 2, len(values[c])))
    split = next((column for column in splits if column != label), None)
    return replace(layout, label=label, candidates=tuple(others), guessed=guessed, split=split)


def _plain_name(cell: str) -> str:
    return cell.strip().lstrip("# ").lower()


def known_names(row: list[str]) -> int:
    """How many of its cells are usual names for a column, which tells a header from its units."""
    return sum(
        name in (*_SPLIT_NAMES, "pixels") or bool(_LABEL_NAMES.fullmatch(name))
        for name in map(_plain_name, row)
    )


def holds_data(header: list[str], rows: list[list[str]], column: int) -> bool:
    """False for an empty column, and for one that only numbers or names the rows."""
    name = _plain_name(header[column]) if header else ""
    if not name and not any(row[column].strip() for row in rows):
        return False
    is_index = header and _INDEX_NAMES.fullmatch(name)
    return not (is_index and len({row[column] for row in rows}) == len(rows))


def _numbered_pixels(names: list[str], columns: list[int]) -> list[int]:
    """The columns that the header names as pixels: pixel0, pixel1, and so on."""
    stems = {c: _NUMBER.sub("0", names[c]) for c in columns if _NUMBER.search(names[c])}
    alike = Counter(stems.values())
    return [column for column, stem in stems.items() if alike[stem] >= _FEWEST_PIXELS]


def _only_label(names: list[str], rows: list[list[str]], columns: list[int], wanted: str) -> int:
    """The one column that is no pixel, where the header does not name the pixels."""
    label = _label_by_name(names, columns)
    if not flat_shape(len(columns) - 1):
        if label is None and flat_shape(len(columns)):
            raise NoLabelsError
        raise BadFileError(
            f"its rows have a label and {len(columns) - 1:,} values, which is no square image, "
            "grey or RGB"
        )
    if wanted:
        return columns[named_column([_title(names, column) for column in columns], wanted)]
    return _label_by_values(rows, columns) if label is None else label


def find_layout(rows: list[list[str]], wanted: str = "") -> Layout:
    """Find the layout from a table's first non-empty rows, each passed through `trimmed`.

    `wanted` is the label column, if the user has named one.
    """
    header, start = _find_header(rows)
    body = [row for row in rows[start:] if row != header]
    if not body:
        raise BadFileError("it has a header but no images")
    widths = Counter(map(len, body))
    usual = max(widths, key=lambda count: widths[count] * count)
    if header and len(header) < usual:
        raise BadFileError(f"its header has {len(header):,} cells, but its rows have {usual:,}")
    width = len(header) or usual
    body = [row + [""] * (width - len(row)) for row in body if usual <= len(row) <= width]
    names = list(map(_plain_name, header)) or [""] * width
    columns = [column for column in range(width) if holds_data(header, body, column)]
    pixels = _numbered_pixels(names, columns)
    if flat_shape(len(pixels)):
        layout = Layout(start, header, width, 0, _in_reading_order(names, pixels))
        return with_label_among(layout, body, sorted(set(columns) - set(pixels)), wanted)
    label = _only_label(names, body, columns, wanted)
    pixels = [column for column in columns if column != label]
    return Layout(start, header, width, label, _in_reading_order(names, pixels), (label,))
