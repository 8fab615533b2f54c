"""Choosing, among the files of a folder or an archive, the ones that are the data set."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import IO

from linviz.files import own_files
from linviz.files.readers import cifar, idx, npz, photos, table
from linviz.files.readers.base import Reader
from linviz.files.readers.listing import FileEntry, FileListing
from linviz.learn.data.dataset import Skipped

READERS = (cifar.READER, idx.READER, photos.READER, npz.READER, table.READER)
"""In order of precedence, for a folder that holds files of several kinds."""

Match = tuple[Reader, list[FileEntry]]
"""A reader, and the files that it recognizes."""

_EXPORT_TESTS = {
    "csv": own_files.is_exported_csv,
    "tsv": own_files.is_exported_csv,
    "npz": own_files.is_exported_weights,
    "png": own_files.is_exported_png,
    "gif": own_files.is_exported_gif,
}


def _passes(entry: FileEntry, test: Callable[[IO[bytes]], bool]) -> bool:
    try:
        with entry.open() as stream:
            return test(stream)
    except Exception:  # A damaged file is left for its reader to report.
        return False


def _is_export(entry: FileEntry) -> bool:
    kind = entry.name.rpartition(".")[2]
    if kind == "png" and entry.size < own_files.SMALLEST_PNG:
        return False
    return kind in _EXPORT_TESTS and _passes(entry, _EXPORT_TESTS[kind])


def without_exports(listing: FileListing) -> FileListing:
    return replace(listing, entries=[e for e in listing.entries if not _is_export(e)])


def _first_match(listing: FileListing, readers: tuple[Reader, ...]) -> Match | None:
    entries = listing.entries
    matches = [(r, own) for r in readers if (own := [e for e in entries if r.recognizes(e)])]
    if len(matches) > 1 and _are_only_figures(listing, matches[0]):
        return matches[1]
    return matches[0] if matches else None


def _are_only_figures(listing: FileListing, match: Match) -> bool:
    return match[0] is photos.READER and not photos.outrank_other_formats(listing, match[1])


def _is_a_set(listing: FileListing, match: Match) -> bool:
    """False for the notes and figures that may lie beside a converted set."""
    reader, entries = match
    if reader is table.READER:
        return table.is_one_set(entries)
    return not _are_only_figures(listing, match)


def _oldest(converted: list[FileEntry]) -> list[FileEntry]:
    """The converted set that was there first, or all of them if that cannot be told."""
    if not all(entry.path for entry in converted):
        return converted
    times = [os.stat(entry.path).st_mtime_ns for entry in converted]
    return [entry for entry, time in zip(converted, times, strict=True) if time == min(times)]


def choose_files(
    listing: FileListing, readers: tuple[Reader, ...]
) -> tuple[Match | None, list[Skipped]]:
    """The data set's files, and any other sets that were passed over for it.

    What `linviz convert` wrote is a copy, so it counts only where there is no other set.
    """
    arrays = [entry for entry in listing.entries if npz.READER.recognizes(entry)]
    converted = [entry for entry in arrays if _passes(entry, own_files.is_converted_set)]
    if not converted or npz.READER not in readers:
        return _first_match(listing, readers), []
    aside = {*converted, *(entry for entry in arrays if _passes(entry, npz.lacks_images))}
    rest = replace(listing, entries=[entry for entry in listing.entries if entry not in aside])
    match = _first_match(rest, readers)
    if match and _is_a_set(rest, match):
        return match, []
    first = _oldest(converted)
    reason = f"it is a newer converted set than {first[0]}. Open it by its own name"
    return (npz.READER, first), [Skipped(str(e), reason) for e in converted if e not in first]
