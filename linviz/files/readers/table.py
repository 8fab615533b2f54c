"""CSV files with one image in each row, written by a program or saved from a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from linviz.files import limits
from linviz.files.readers import class_maps
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.label_columns import column_report
from linviz.files.readers.listing import FileEntry, FileListing, part_in_name
from linviz.files.readers.pixels import PixelStore, as_images
from linviz.files.readers.sentences import splits_sentence
from linviz.files.readers.table_cells import Row, read_parts, read_pixels, white_of
from linviz.files.readers.table_labels import clean_labels
from linviz.files.readers.table_layout import (
    Layout,
    NoLabelsError,
    find_layout,
    find_separator,
    trimmed,
)
from linviz.files.readers.table_packed import packed_layout, packed_separator
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TRAIN, Skipped
from linviz.learn.data.reading import ReadingReport

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_LONGEST_LINE = 4 << 20
_LINE_COST = 100
"""Even an empty line takes as long to parse as this many bytes."""
_SEPARATOR_LINES = 60
_SAMPLE_ROWS = 300
_CELLS_AT_ONCE = 100_000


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


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    head: list[str] = []
    sample: list[str] = []
    for line in lines:
        head.append(line)
        if line.strip(",;|\t \r\n"):
            sample.append(line)
            if len(sample) == _SEPARATOR_LINES:
                break
    separator = packed_separator(sample) or find_separator(sample)
    reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if trimmed(row))


def _layout(head: list[Row], wanted: str = "") -> Layout:
    cells = [row for _, row in head]
    return packed_layout(cells, wanted) or find_layout(cells, wanted)


@dataclass(frozen=True)
class _Table:
    """One file that has been read. `store` also holds the pixels of the files before it."""

    entry: FileEntry
    layout: Layout
    store: PixelStore
    labels: list[str]
    origin: list[int]


def _read_file(
    entry: FileEntry, part: int, store: PixelStore | None, options: ReadOptions, report: Report
) -> _Table:
    labels, lines, origin = list[str](), list[int](), list[int]()
    size = _unpacked_size(entry, report)
    with entry.unpacked() as stream, io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
        rows = _rows(_lines(text, size, report))
        head = list(islice(rows, _SAMPLE_ROWS))
        layout = _layout(head, options.reading.source.column)
        if options.reading.rules == 1:
            layout = replace(layout, split=None)
        width = layout.packed or len(layout.pixels)
        store = store or PixelStore(0, width, options.reading.rules > 1)
        if store.width != width:
            raise BadFileError(f"its images have {width:,} values, and the others {store.width:,}")
        head = [row for row in head[layout.first_row :] if row[1] != layout.header]
        white = white_of(head, layout)
        body = (row for row in chain(head, rows) if row[1] != layout.header)
        while chunk := list(islice(body, _CELLS_AT_ONCE // width + 1)):
            store.add(read_pixels(chunk, layout, white))
            labels += [row[layout.label] for _, row in chunk]
            lines += [line for line, _ in chunk]
            origin += (
                [part] * len(chunk) if layout.split is None else read_parts(chunk, layout.split)
            )
            limits.check_amount(store.count, store.count * width)
    return _Table(entry, layout, store, clean_labels(labels, lines), origin)


def holds_images(entry: FileEntry) -> bool:
    """Whether this is a table of labelled images, judging by the first rows alone."""
    try:
        with entry.unpacked() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace", newline="")
            _layout(list(islice(_rows(_lines(text, max(1, entry.size), silent)), _SAMPLE_ROWS)))
    except Exception:
        return False
    return True


def _by_name(tables: list[FileEntry]) -> dict[int, FileEntry]:
    """The table of each part. Empty if there are several, and their names do not say which."""
    if len(tables) == 1:
        return {TRAIN: tables[0]}
    named = [(part, entry) for entry in tables if (part := part_in_name(entry.name)) is not None]
    parts = dict(sorted(named, key=lambda pair: pair[0]))
    return parts if TRAIN in parts and len(parts) == len(named) else {}


def is_plainly_one_set(tables: list[FileEntry]) -> bool:
    parts = _by_name(tables)
    return bool(parts) and holds_images(parts[TRAIN])


def _by_part(tables: list[FileEntry]) -> tuple[dict[int, FileEntry], list[Skipped]]:
    reason = "its name has no train, val or test in it"
    parts = _by_name(tables)
    if not parts:
        parts, reason = _by_name(list(filter(holds_images, tables))), "it holds no labelled images"
    if not parts:
        raise BadFileError("it holds several tables. Open the one that you want")
    return parts, [Skipped(str(entry), reason) for entry in tables if entry not in parts.values()]


def _described(tables: list[_Table]) -> ReadingReport:
    layout = tables[0].layout
    titles = list(map(layout.title, layout.candidates))
    found = column_report(titles, layout.title(layout.label), layout.guessed)
    classes = found.sentence if layout.header else f"Classes come from column {layout.label + 1}."
    if layout.split is None:
        splits = splits_sentence([(table.origin[0], str(table.entry)) for table in tables])
    else:
        splits = f"The column '{layout.title(layout.split)}' gives the splits."
    return replace(found, sentence=f"{classes} {splits}")


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    parts, skipped = _by_part(recognized)
    tables: list[_Table] = []
    for position, (part, entry) in enumerate(parts.items()):
        with reading(entry):
            try:
                share = stage(report, position / len(parts), (position + 1) / len(parts))
                store = tables[0].store if tables else None
                tables.append(_read_file(entry, part, store, options, share))
            except UnicodeDecodeError:
                raise BadFileError("it is not UTF-8 text. Save it as 'CSV UTF-8'") from None
            except NoLabelsError as error:
                if part == TRAIN:
                    raise
                skipped.append(Skipped(str(entry), str(error)))
    first = tables[0]
    contents = Contents(
        as_images(first.store.finish(), (first.store.width,)),
        np.array([label for table in tables for label in table.labels]),
        np.array([part for table in tables for part in table.origin]),
        skipped=tuple(skipped),
        reading=_described(tables),
    ).noting(first.store.sentence)
    if options.reading.rules > 1 and class_maps.is_emnist(first.entry):
        return class_maps.as_emnist(contents, listing, first.entry)
    if first.layout.packed:
        return class_maps.with_emotions(contents, first.layout.title(first.layout.label))
    return contents


READER = Reader(
    lambda entry: entry.name.endswith(SUFFIXES),
    _read,
    lambda listing, tables: any(map(holds_images, tables)),
    has_columns=True,
)
