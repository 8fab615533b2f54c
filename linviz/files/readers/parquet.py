"""Parquet files with a picture file in each row, as Hugging Face publishes image sets."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from linviz.files import limits
from linviz.files.optional_formats import PARQUET
from linviz.files.readers.arrays.names import part_in_path
from linviz.files.readers.base import Contents, Reader, ReadOptions
from linviz.files.readers.label_columns import column_report, named_column
from linviz.files.readers.listing import FileEntry, FileListing, without_part
from linviz.files.readers.photo_decoding import decode_set
from linviz.files.readers.sentences import splits_sentence
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.work import Report, stage
from linviz.learn.data.dataset import TRAIN, Skipped

_SHARD = re.compile(r"(?:^|[-_])(\d+)(?:-of-(\d+).*)?\.parquet$")
_USUAL_LABELS = ("label", "labels", "fine_label", "class", "target", "category")
_ROWS_AT_ONCE = 64


@dataclass(frozen=True)
class _Columns:
    image: str
    labels: dict[str, list[str]]
    """Each column that could hold the labels, with its class names if the file lists them."""


@contextmanager
def _batches(file: FileEntry) -> Iterator[Any]:
    PARQUET.require()
    import arro3.io

    try:
        source = file.path or io.BytesIO(file.read())
        yield arro3.io.read_parquet(source, batch_size=_ROWS_AT_ONCE)
    except BaseException as error:  # A panic in the Rust library is no `Exception`.
        if type(error).__name__ == "PanicException":
            raise ValueError(error) from None
        raise


def _columns(file: FileEntry) -> _Columns:
    with _batches(file) as batches:
        schema = batches.schema
    from arro3.core import DataType

    def is_bytes(kind: Any) -> bool:
        if DataType.is_struct(kind):
            return any(field.name == "bytes" for field in kind.fields)
        tests = DataType.is_binary, DataType.is_large_binary, DataType.is_binary_view
        return any(test(kind) for test in tests)

    def is_label(kind: Any) -> bool:
        texts = DataType.is_string, DataType.is_large_string, DataType.is_string_view
        others = DataType.is_integer, DataType.is_boolean, DataType.is_dictionary
        return any(test(kind) for test in (*texts, *others))

    kinds = dict(zip(schema.names, schema.types, strict=True))
    images = [name for name, kind in kinds.items() if is_bytes(kind)]
    if not images:
        raise BadFileError("it has no column of pictures. Save a table of pixels as CSV")
    described = json.loads(schema.metadata.get(b"huggingface", b"{}"))
    features = described.get("info", {}).get("features", {})
    labels = {
        name: [str(own) for own in features.get(name, {}).get("names") or ()]
        for name, kind in kinds.items()
        if is_label(kind)
    }
    return _Columns(next((name for name in images if name in ("image", "img")), images[0]), labels)


def _label_column(columns: _Columns, wanted: str) -> tuple[str, bool]:
    """The column with the labels, and whether it is only a guess."""
    names = list(columns.labels)
    if not names:
        raise BadFileError("it has no column with one label for each picture")
    if wanted:
        return names[named_column(names, wanted)], False
    listing = [name for name in names if columns.labels[name]]
    usual = [name for own in _USUAL_LABELS for name in names if name.lower() == own]
    return (usual or listing or names)[0], not usual and len(listing or names) > 1


def _one_set(
    listing: FileListing, files: list[FileEntry]
) -> tuple[list[tuple[int, FileEntry]], list[Skipped]]:
    """The shards of each part, in order."""

    def set_name(file: FileEntry) -> str:
        stem = _SHARD.sub("", file.name).removesuffix(".parquet")
        return without_part("/".join((*file.segments[:-1], stem)))

    chosen = {set_name(file) for file in files if file.name == listing.chosen}
    split = [file for file in files if part_in_path(file.segments) is not None]
    names = chosen or set(map(set_name, split or files))
    if len(names) > 1:
        raise BadFileError("it holds several Parquet sets. Open one file of the set that you want")
    own = [file for file in files if set_name(file) in names]
    reason = "its name has no train, val or test in it"
    skipped = [Skipped(str(file), reason) for file in files if not (chosen or file in own)]
    shards = [(part_in_path(file.segments) or TRAIN, file) for file in own]
    for part in sorted({part for part, _ in shards}):
        found = [file for own_part, file in shards if own_part == part]
        shard = _SHARD.search(found[0].name)
        if shard and shard[2] and int(shard[2]) > len(found):
            missing = f"{int(shard[2]) - len(found)} of its {int(shard[2])} shards are missing"
            skipped.append(Skipped(_SHARD.sub("", str(found[0])), missing))
    return sorted(shards, key=lambda pair: (pair[0], len(pair[1].name))), skipped


def _rows(file: FileEntry, image: str, label: str) -> Iterator[tuple[FileEntry | None, Any]]:
    """Each row's picture, if it holds one, and its label."""
    row = unpacked = 0
    with _batches(file) as batches:
        for batch in batches:
            unpacked += batch.nbytes
            limits.check_expansion(file.size, unpacked)
            limits.check_amount(row, unpacked)
            for cell, value in zip(batch[image].to_pylist(), batch[label].to_pylist(), strict=True):
                data = cell["bytes"] if isinstance(cell, dict) else cell
                row += 1
                segments = (*file.segments, f"row {row}")
                yield data and FileEntry(segments, len(data), partial(io.BytesIO, data)), value


def pictures(
    listing: FileListing, recognized: list[FileEntry]
) -> Iterator[tuple[FileEntry, bytes]]:
    """Every picture file of the set, after the shard that holds it."""
    shards, _ = _one_set(listing, recognized)
    for _, file in shards:
        with reading(file):
            columns = _columns(file)
            for label in list(columns.labels)[:1]:  # A shard without labels is no part of the set.
                rows = _rows(file, columns.image, label)
                yield from ((file, picture.read()) for picture, _ in rows if picture)


def _read(
    listing: FileListing, recognized: list[FileEntry], options: ReadOptions, report: Report
) -> Contents:
    shards, skipped = _one_set(listing, recognized)
    with reading(shards[0][1]):
        columns = _columns(shards[0][1])
        label, guessed = _label_column(columns, options.reading.source.column)
    rows: list[tuple[FileEntry, Any, int]] = []
    held = 0
    for position, (part, file) in enumerate(shards):
        unlabelled = 0
        with reading(file):
            names = _columns(file).labels.get(label)
            if names is None:
                skipped.append(Skipped(str(file), f"it has no column '{label}'"))
                continue
            if names != columns.labels[label]:
                raise BadFileError(f"its class names differ from those of {shards[0][1]}")
            for picture, value in _rows(file, columns.image, label):
                if not picture:
                    raise BadFileError("a row holds no picture, or only the path of one")
                # Where the classes are numbered from 0, −1 stands for a label that is withheld.
                if value in (None, "") or (value == -1 and (names or part != TRAIN)):
                    unlabelled += 1
                    continue
                rows.append((picture, value, part))
                held += picture.size
                limits.check_amount(len(rows), held)
                if len(rows) % 500 == 0:
                    report(0.2 * position / len(shards), f"Reading {file}")
        if unlabelled:
            skipped.append(Skipped(str(file), f"{unlabelled:,} of its pictures have no label"))
    if not rows:
        raise BadFileError(f"none of its pictures has a label in the column '{label}'")
    decoded = decode_set([row[0] for row in rows], options, stage(report, 0.2, 1))
    images, outcomes, scale = decoded.images, decoded.outcomes, decoded.scale
    skipped += [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
    good = [row for row, outcome in enumerate(outcomes) if isinstance(outcome, bytes)]
    if not good:
        raise BadFileError(f"none of its pictures can be used: {skipped[-1].reason}")
    origin = np.array([rows[row][2] for row in good])
    splits = splits_sentence([(part, "") for part in set(origin.tolist())])
    report_of_columns = column_report(list(columns.labels), label, guessed)
    sentence = f"{report_of_columns.sentence} {splits} {scale.sentence if scale else ''}".strip()
    return Contents(
        images if len(good) == len(images) else images[good],
        np.array([rows[row][1] for row in good]),
        origin,
        columns.labels[label],
        skipped=tuple(skipped),
        file_hashes=b"".join(outcome for outcome in outcomes if isinstance(outcome, bytes)),
        reading=replace(report_of_columns, sentence=sentence, scale=scale),
    )


def _is_set(listing: FileListing, recognized: list[FileEntry]) -> bool:
    try:
        return bool(_columns(recognized[0]).labels or len(recognized) > 1)
    except BadFileError:
        return False


READER = Reader(lambda entry: entry.name.endswith(".parquet"), _read, _is_set, has_columns=True)
