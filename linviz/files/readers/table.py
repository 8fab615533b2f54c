"""CSV files with one image a row, as programs write them and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from linviz.files import limits
from linviz.files.readers.base import Contents, Reader
from linviz.files.readers.pixels import PixelStore, as_images
from linviz.files.readers.source import Entry, Source, part_named
from linviz.files.readers.table_layout import Layout, find_layout, find_separator, number, trimmed
from linviz.files.safety import BadFileError, reading
from linviz.learn.arrays import Floats
from linviz.learn.dataset import TRAIN
from linviz.learn.work import Report, stage

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_LONGEST_LINE = 4 << 20
_SAMPLE_ROWS = 300
_CELLS_AT_ONCE = 100_000

_Row = tuple[int, list[str]]
"""A line number and its cells."""


def _lines(text: io.TextIOWrapper, packed: int, report: Report) -> Iterator[str]:
    read = 0
    for count, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), "")):
        if len(line) == _LONGEST_LINE:
            raise BadFileError(f"line {count + 1:,} is longer than {_LONGEST_LINE:,} characters")
        read += len(line)
        if count % 100 == 0:
            limits.check_expansion(packed, read + 100 * count)
            report(min(1.0, read / packed), f"Reading line {count:,}")
        yield line


def _rows(lines: Iterator[str]) -> Iterator[_Row]:
    head = list(islice(lines, 60))
    separator = find_separator([line for line in head if line.strip(",;\t \r\n")])
    reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if trimmed(row))


def _pixels(rows: list[_Row], layout: Layout) -> Floats:
    for line, row in rows:
        if len(row) != layout.width:
            raise BadFileError(f"line {line:,} has {len(row):,} cells, not {layout.width:,}")
    lines = ["\t".join(layout.pixels(row)).replace(",", ".") for _, row in rows]
    try:
        return np.loadtxt(lines, np.float32, comments=None, delimiter="\t", ndmin=2)
    except ValueError:
        for line, row in rows:
            for cell in layout.pixels(row):
                if number(cell) is None:
                    found = f"'{cell[:40]}'" if cell.strip() else "an empty cell"
                    raise BadFileError(f"line {line:,} has {found} in place of a pixel") from None
        raise


def _label(line: int, cell: str) -> str:
    label = cell.strip()
    if not label:
        raise BadFileError(f"line {line:,} has no label")
    if re.fullmatch(r"[-+]?\d+[.,]\d+([eE][-+]?\d+)?", label):  # As in 7.0 or 7.000e+00.
        value = number(label)
        if value is not None and value.is_integer():
            return str(int(value))
    return label


def _read_file(
    entry: Entry, store: PixelStore | None, report: Report
) -> tuple[PixelStore, list[str]]:
    labels: list[str] = []
    with entry.unpacked() as stream, io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
        rows = _rows(_lines(text, entry.size, report))
        head = list(islice(rows, _SAMPLE_ROWS))
        layout = find_layout([row for _, row in head])
        width = layout.width - layout.skip - 1
        store = store or PixelStore(0, width)
        if store.width != width:
            raise BadFileError(f"its images have {width:,} values, and the others {store.width:,}")
        body = (row for row in chain(head[layout.first_row :], rows) if row[1] != layout.header)
        while chunk := list(islice(body, _CELLS_AT_ONCE // width + 1)):
            store.add(_pixels(chunk, layout))
            labels += [_label(line, row[layout.label]) for line, row in chunk]
            limits.check_amount(store.count, store.count * width)
    return store, labels


def _read(source: Source, claimed: list[Entry], side: int | None, report: Report) -> Contents:
    parts = {part_named(entry.name): entry for entry in claimed}
    if len(claimed) > 1 and (None in parts or len(parts) < len(claimed)):
        raise BadFileError("it holds several tables. Open the one that you want")
    store, labels, origin = None, list[str](), list[int]()
    for position, part in enumerate(sorted(parts, key=lambda part: part or TRAIN)):
        with reading(parts[part]):
            try:
                share = stage(report, position / len(parts), (position + 1) / len(parts))
                store, own = _read_file(parts[part], store, share)
            except UnicodeDecodeError:
                raise BadFileError("it is not UTF-8 text. Save it as 'CSV UTF-8'") from None
        labels += own
        origin += [part or TRAIN] * len(own)
    assert store is not None
    return Contents(as_images(store.finish(), (store.width,)), np.array(labels), np.array(origin))


READER = Reader(lambda entry: entry.name.endswith(SUFFIXES), _read)
