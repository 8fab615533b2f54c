"""Reopening a large folder of pictures without working out its classes and splits again.

What was made of the folder is kept in the cache, and holds while none of its files has changed.
"""

import hashlib
import json
import os
from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linviz.files import cache
from linviz.files.readers import read_dataset
from linviz.files.readers.base import ReadOptions
from linviz.files.readers.listing import FileListing, collector_paused, list_folder, printable
from linviz.files.readers.photo_cache import cache_key
from linviz.files.readers.photo_decoding import Unavailable, decode_set
from linviz.files.readers.pixels import finish_images
from linviz.files.safety import reading
from linviz.learn.base.arrays import Array
from linviz.learn.base.work import Report, stage
from linviz.learn.data.dataset import Dataset, Skipped, Unlabelled
from linviz.learn.data.picture_scale import Scale
from linviz.learn.data.reading import Doubt, Folder, LabelSource, Reading, ReadingReport

_WORTH_REMEMBERING = 5_000
_QUICK_BYTES = 512 << 20
"""A smaller folder is read within seconds, so garbage cannot pile up meanwhile."""
_READINGS_KEPT = 24
_MAX_BYTES = 200 << 20
_TEXT_FIELDS = ("name", "classes", "file_names", "skipped", "source_files", "reading")
_RECORDS = {
    kind.__name__: kind
    for kind in (Skipped, Unlabelled, ReadingReport, LabelSource, Folder, Doubt, Scale)
}


def _as_json(record: Any) -> dict[str, Any]:
    assert is_dataclass(record)
    return {type(record).__name__: [getattr(record, field.name) for field in fields(record)]}


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((kind, values),) = value.items()
        return _RECORDS[kind](*_from_json(values))
    if isinstance(value, list):
        return tuple([item if isinstance(item, str) else _from_json(item) for item in value])
    return value


def _state(listing: FileListing) -> str:
    """Changes whenever a file is added, removed or changed. Empty if that cannot be told."""
    stamps = np.array([entry.stamp for entry in listing.entries], np.int64)
    if len(stamps) < _WORTH_REMEMBERING or not stamps.all():
        return ""
    return hashlib.sha256(stamps.tobytes() + ascii(listing.skipped).encode()).hexdigest()


def _remember(key: str, listing: FileListing, dataset: Dataset) -> None:
    """Only a set that follows from the listed files alone is remembered."""
    row_of = {str(entry): row for row, entry in enumerate(listing.entries)}
    rows = np.array([row_of.get(name, -1) for name in dataset.file_names], np.int64)
    if (
        not dataset.file_hashes
        or len(rows) != len(dataset)
        or len(row_of) != len(listing.entries)
        or (rows < 0).any()
        or not {entry.path for entry in listing.entries}.issuperset(dataset.source_files)
        or os.path.isabs(dataset.reading.source.labels)
        or any(isinstance(skipped, Unavailable) for skipped in dataset.skipped)
    ):
        return
    text = json.dumps([getattr(dataset, name) for name in _TEXT_FIELDS], default=_as_json)
    arrays = {"rows": rows, "labels": dataset.labels, "origin": dataset.origin}
    arrays["text"] = np.frombuffer(text.encode(), np.uint8)
    cache.store("readings", key, arrays, _READINGS_KEPT, _MAX_BYTES)


def _recall(
    kept: dict[str, Array], listing: FileListing, options: ReadOptions, report: Report
) -> Dataset | None:
    try:
        texts = dict(zip(_TEXT_FIELDS, _from_json(json.loads(kept["text"].tobytes())), strict=True))
        photos = [listing.entries[row] for row in kept["rows"].tolist()]
        labels, origin = kept["labels"], kept["origin"]
    except (LookupError, TypeError, ValueError):  # It is damaged.
        return None
    decoded = decode_set(photos, options, report)
    hashes = [outcome for outcome in decoded.outcomes if isinstance(outcome, bytes)]
    if len(hashes) < len(photos):
        return None
    images = finish_images(decoded.images, options.side, stage(report, 1, 1))
    return Dataset(
        images=images, labels=labels, origin=origin, file_hashes=b"".join(hashes), **texts
    )


def read_or_recall(path: Path, side: int | None, report: Report, choices: Reading) -> Dataset:
    """Gives the same as `read_dataset`."""
    if not os.path.isdir(path):
        return read_dataset(path, side, report, choices)
    path, rest = Path(os.path.abspath(path)), stage(report, 0.05, 1)
    with reading(printable(str(path))), collector_paused():
        listing = list_folder(path, stage(report, 0, 0.05))
        state = _state(listing)
        key = cache_key(str(path), side, choices, state)
        kept = cache.load("readings", key) if state else None
        if kept and (dataset := _recall(kept, listing, ReadOptions(side, choices), rest)):
            return dataset
    is_quick = state and sum(entry.size for entry in listing.entries) < _QUICK_BYTES
    with collector_paused() if is_quick else nullcontext():
        dataset = read_dataset(path, side, rest, choices, listing)
        if state:
            _remember(key, listing, dataset)
    return dataset
