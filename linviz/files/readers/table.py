"""CSV files with one image in each row, written by a program or saved from a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from linviz.files import limits
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.listing import FileEntry, FileListing, part_in_name
from linviz.files.readers.pixels import PixelStore, as_images, in_range
from linviz.files.readers.table_labels import clean_labels
from linviz.files.readers.table_layout import (
    Layout,
    NoLabelsError,
    find_layout,
    find_separator,
    number,
    trimmed,
)
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.arrays import Floats
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TRAIN, Skipped

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_LONGEST_LINE = 4 << 20
_LINE_COST = 100
"""Even an empty line takes as long to parse as this many bytes."""
_SEPARATOR_LINES = 60
_SAMPLE_ROWS = 300
_CELLS_AT_ONCE = 100_000

_Row = tuple[int, list[str]]
"""A line number and its cells."""


def _unpacked_size(entry: FileEntry, report: Report) -> int:
    """Measure the unpacked file, to refuse a decompression bomb before the slow parsing."""
    size = lines = 0
    with entry.unpacked() as stream:
        while block := stream.read(1 << 22):
            report(0, f"Looking through {entry}")
            size, lines = size + len(block), lines + block.count(b"\n")
            limits.check_expansion(entry.size, size + _LINE_COST * lines)
    return size


def _lines(text: io.TextIOWrapper, size: int, report: Report) -> Iterator[str]:
    read = 0
    for count, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), "")):
        if len(line) == _LONGEST_LINE:
            raise BadFileError(f"line {count + 1:,} is longer than {_LONGEST_LINE:,} characters")
        read += len(line)
        if count % 100 == 0:
            report(min(1.0, read / size), f"Reading line {count:,}")
        yield line


def _rows(lines: Iterator[str]) -> Iterator[_Row]:
    head: list[str] = []
    sample: list[str] = []
    for line in lines:
        head.append(line)
        if line.strip(",;|\t \r\n"):
            sample.append(line)
            if len(sample) == _SEPARATOR_LINES:
                break
    separator = find_separator(sample)
    reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if trimmed(row))


def _pixel(line: int, cell: str) -> float:
    value = number(cell)
    if value is None or not in_range(value, value):
        found = f"'{cell.strip()[:40]}'" if cell.strip() else "an empty cell"
        raise BadFileError(f"line {line:,} has {found} in place of a pixel from 0 to 255 or 0 to 1")
    return value


def _pixels(rows: list[_Row], layout: Layout) -> Floats:
    needed, pick = max(layout.label, *layout.pixels) + 1, itemgetter(*layout.pixels)
    for line, row in rows:
        if len(row) == layout.label == needed - 1:
            raise BadFileError(f"line {line:,} has no label, or lacks a pixel")
        if not needed <= len(row) <= layout.width:
            cells = f"only '{row[0][:40]}'" if len(row) == 1 else f"{len(row):,} cells"
            raise BadFileError(f"line {line:,} has {cells}, where {layout.width:,} cells belong")
    lines = ["\t".join(pick(row)).replace(",", ".") for _, row in rows]
    with suppress(ValueError):
        values = np.loadtxt(lines, np.float64, comments=None, delimiter="\t", ndmin=2)
        if values.shape == (len(rows), len(layout.pixels)) and in_range(values.min(), values.max()):
            return values
    # Parsing cell by cell is slow, but can name the line with the bad value.
    return np.array([[_pixel(line, cell) for cell in pick(row)] for line, row in rows])


def _read_file(
    entry: FileEntry, store: PixelStore | None, report: Report
) -> tuple[PixelStore, list[str]]:
    labels: list[str] = []
    lines: list[int] = []
    size = _unpacked_size(entry, report)
    with entry.unpacked() as stream, io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
        rows = _rows(_lines(text, size, report))
        head = list(islice(rows, _SAMPLE_ROWS))
        layout = find_layout([row for _, row in head])
        width = len(layout.pixels)
        store = store or PixelStore(0, width)
        if store.width != width:
            raise BadFileError(f"its images have {width:,} values, and the others {store.width:,}")
        body = (row for row in chain(head[layout.first_row :], rows) if row[1] != layout.header)
        while chunk := list(islice(body, _CELLS_AT_ONCE // width + 1)):
            store.add(_pixels(chunk, layout))
            labels += [row[layout.label] for _, row in chunk]
            lines += [line for line, _ in chunk]
            limits.check_amount(store.count, store.count * width)
    return store, clean_labels(labels, lines)


def _by_part(tables: list[FileEntry]) -> tuple[list[tuple[int, FileEntry]], list[Skipped]]:
    """Assign tables to parts. If there are several, their file names must say which."""
    if len(tables) == 1:
        return [(TRAIN, tables[0])], []
    named = [(part, entry) for entry in tables if (part := part_in_name(entry.name)) is not None]
    parts = dict(named)
    if TRAIN not in parts or len(parts) < len(named):
        raise BadFileError("it holds several tables. Open the one that you want")
    others = [entry for entry in tables if entry not in parts.values()]
    reason = "its name has no train, val or test in it"
    return sorted(parts.items()), [Skipped(str(entry), reason) for entry in others]


def is_one_set(tables: list[FileEntry]) -> bool:
    """Whether these tables are laid out as one data set, judging by the first rows alone."""
    try:
        _, entry = _by_part(tables)[0][0]
        with entry.unpacked() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace", newline="")
            rows = _rows(_lines(text, max(1, entry.size), silent))
            find_layout([row for _, row in islice(rows, _SAMPLE_ROWS)])
    except Exception:
        return False
    return True


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    tables, skipped = _by_part(recognized)
    store, labels, origin = None, list[str](), list[int]()
    for position, (part, entry) in enumerate(tables):
        with reading(entry):
            try:
                share = stage(report, position / len(tables), (position + 1) / len(tables))
                store, file_labels = _read_file(entry, store, share)
            except UnicodeDecodeError:
                raise BadFileError("it is not UTF-8 text. Save it as 'CSV UTF-8'") from None
            except NoLabelsError as error:
                if part == TRAIN:
                    raise
                file_labels = []
                skipped.append(Skipped(str(entry), str(error)))
        labels += file_labels
        origin += [part] * len(file_labels)
    assert store is not None
    images = as_images(store.finish(), (store.width,))
    return Contents(images, np.array(labels), np.array(origin), skipped=tuple(skipped))


READER = Reader(lambda entry: entry.name.endswith(SUFFIXES), _read)
