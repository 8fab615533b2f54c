"""Parsing the pixels and the splits in a table's rows."""

from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter

import numpy as np

from linviz.files.readers.pixels import DEEPEST, in_range, is_deep
from linviz.files.readers.table_layout import Layout, number, part_in_cell
from linviz.files.readers.table_packed import spaced
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Floats

Row = tuple[int, list[str]]
"""A line number and its cells."""


def _pixel(line: int, cell: str, white: int) -> float:
    value = number(cell)
    if value is None or not in_range(value, value, white):
        found = f"'{cell.strip()[:40]}'" if cell.strip() else "an empty cell"
        raise BadFileError(
            f"line {line:,} has {found} in place of a pixel from 0 to {white} or 0 to 1"
        )
    return value


def _check_lengths(rows: list[Row], layout: Layout) -> None:
    needed = max(layout.label, *layout.pixels) + 1
    for line, row in rows:
        if len(row) == layout.label == needed - 1:
            raise BadFileError(f"line {line:,} has no label, or lacks a pixel")
        if not needed <= len(row) <= layout.width:
            cells = f"only '{row[0][:40]}'" if len(row) == 1 else f"{len(row):,} cells"
            raise BadFileError(f"line {line:,} has {cells}, where {layout.width:,} cells belong")


def read_pixels(rows: list[Row], layout: Layout, white: int) -> Floats:
    _check_lengths(rows, layout)
    pick, count = itemgetter(*layout.pixels), layout.packed or len(layout.pixels)
    if layout.packed:
        lines, separator = [spaced(pick(row)) for _, row in rows], None
    else:
        lines, separator = ["\t".join(pick(row)).replace(",", ".") for _, row in rows], "\t"
    with suppress(ValueError):
        if all(map(str.strip, lines)):
            values = np.loadtxt(lines, np.float64, comments=None, delimiter=separator, ndmin=2)
            if values.shape == (len(rows), count) and in_range(values.min(), values.max(), white):
                return values

    # Parsing cell by cell is slow, but can name the line with the bad value.
    def cells(line: int, row: list[str]) -> Sequence[str]:
        found = spaced(pick(row)).split() if layout.packed else pick(row)
        if len(found) != count:
            if len(found) < 2 or None in map(number, found):
                cell = f"'{pick(row)[:40]}'" if found else "an empty cell"
                raise BadFileError(f"line {line:,} has {cell} in place of {count:,} pixels")
            raise BadFileError(f"line {line:,} has {len(found):,} pixels, where {count:,} belong")
        return found

    return np.array(
        [[_pixel(line, cell, white) for cell in cells(line, row)] for line, row in rows]
    )


def white_of(first_rows: list[Row], layout: Layout) -> int:
    """The largest value allowed. In an 8-bit table, a larger one is a slip of the hand."""
    with suppress(BadFileError):
        if first_rows and is_deep(read_pixels(first_rows, layout, DEEPEST).max(axis=1)):
            return DEEPEST
    return 255


def read_parts(rows: list[Row], column: int) -> list[int]:
    parts = []
    for line, row in rows:
        cell = row[column] if column < len(row) else ""
        if (part := part_in_cell(cell)) is None:
            raise BadFileError(f"line {line:,} has '{cell[:40]}' in place of train, val or test")
        parts.append(part)
    return parts
