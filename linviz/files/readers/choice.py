"""Choosing, among the files of a folder or an archive, the ones that are the data set."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from linviz.files import own_files
from linviz.files.optional_formats import MissingLibraryError
from linviz.files.readers import cifar, first_choice, idx, parquet, photos, table
from linviz.files.readers.arrays import hdf5
from linviz.files.readers.base import Match, Reader, passes
from linviz.files.readers.copies import without_copies
from linviz.files.readers.listing import FileEntry, FileListing
from linviz.files.readers.npz import NPY_READER, NPZ_READER
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.reading import Reading

READERS = (
    *(cifar.READER, idx.READER, photos.READER, NPZ_READER, table.READER),
    *(NPY_READER, hdf5.READER, parquet.READER),
)
"""In order of precedence, for a folder that holds sets of several kinds."""

ANOTHER_SET = "it is another data set. Open it by its own name"
_FIGURE_FOLDERS = re.compile(
    r"fig(ure)?s?|plots?|charts?|docs?|assets|im(g|age)s?|results?|outputs?|samples?|screenshots?"
)
_MOST_FIGURES = 30

_EXPORT_TESTS = {
    "csv": own_files.is_exported_csv,
    "tsv": own_files.is_exported_csv,
    "npz": own_files.is_exported_weights_or_map,
    "png": own_files.is_exported_png,
    "gif": own_files.is_exported_gif,
}


def _is_export(entry: FileEntry) -> bool:
    kind = entry.name.rpartition(".")[2]
    if kind == "png" and entry.size < own_files.SMALLEST_PNG:
        return False
    return kind in _EXPORT_TESTS and passes(entry, _EXPORT_TESTS[kind])


def without_exports(listing: FileListing) -> FileListing:
    return replace(listing, entries=[e for e in listing.entries if not _is_export(e)])


def _are_figures(pictures: list[FileEntry]) -> bool:
    """Whether these are a few pictures in places where a project keeps its illustrations."""
    folders = {entry.segments[:-1] for entry in pictures}
    top = sum(len(set(level)) == 1 for level in zip(*folders, strict=False))
    others = [f for f in folders if len(f) > top and not _FIGURE_FOLDERS.fullmatch(f[-1].lower())]
    return len(pictures) <= _MOST_FIGURES and len(others) < 2


def is_set(listing: FileListing, match: Match) -> bool | None:
    """None if the files are too damaged to tell."""
    reader, entries = match
    if reader is photos.READER:
        return photos.outrank_other_formats(listing, entries)
    try:
        return reader.is_set(listing, without_copies(entries)[0])
    except MissingLibraryError:  # Otherwise the figures beside such a set would open in its place.
        return True
    except Exception:
        return None


def _ranked(listing: FileListing, readers: Sequence[Reader]) -> list[tuple[Match, bool | None]]:
    """The files of each format and whether they are a set, with the likeliest first."""
    entries = listing.entries
    matches = [(r, own) for r in readers if (own := [e for e in entries if r.recognizes(e)])]

    def rank(judged: tuple[Match, bool | None]) -> int:
        (reader, own), verdict = judged
        if reader is photos.READER and _are_figures(own) and not photos.naming_tables(listing, own):
            return 1 if verdict else 5
        return 0 if verdict else 2 if verdict is None else 3 if reader is photos.READER else 4

    return sorted(((match, is_set(listing, match)) for match in matches), key=rank)


def _best(listing: FileListing, readers: Sequence[Reader]) -> tuple[Match | None, list[Skipped]]:
    present = [reader for reader in readers if any(map(reader.recognizes, listing.entries))]
    if len(present) < 2:
        return next(((r, list(filter(r.recognizes, listing.entries))) for r in present), None), []
    (best, _), *rest = _ranked(listing, present)
    others = [
        own
        for (reader, own), verdict in rest
        if verdict and not (reader is photos.READER and _are_figures(own))
    ]
    if others and best[0] is photos.READER:  # Four one-hot columns can pass for 2 × 2 pixels.
        labels = photos.naming_tables(listing, best[1])
        others = [own for own in others if labels.isdisjoint(own)]
    return best, [Skipped(str(own[0]), ANOTHER_SET) for own in others]


def _oldest(converted: list[FileEntry]) -> list[FileEntry]:
    """The converted set that was there first, or all of them if that cannot be told."""
    if not all(entry.path for entry in converted):
        return converted
    times = [os.stat(entry.path).st_mtime_ns for entry in converted]
    return [entry for entry, time in zip(converted, times, strict=True) if time == min(times)]


def choose_files(
    listing: FileListing, readers: Sequence[Reader], choices: Reading
) -> tuple[Match | None, list[Skipped]]:
    """The data set's files, and any other sets that were passed over for it.

    What `linviz convert` wrote is a copy, so it counts only where there is no other set.
    """
    arrays = filter(NPZ_READER.recognizes, listing.entries if NPZ_READER in readers else ())
    converted = [entry for entry in arrays if passes(entry, own_files.is_converted_set)]
    rest = replace(listing, entries=[entry for entry in listing.entries if entry not in converted])
    if choices.rules == 1:
        choose = first_choice.set_beside_converted if converted else first_choice.first_match
        match, others = choose(rest.entries, readers), list[Skipped]()
    else:
        # Only pictures take their labels from folders, names or another file.
        pictures = list(filter(photos.READER.recognizes, rest.entries))
        pictures = pictures if photos.READER in readers else []
        labels = choices.source.labels
        if labels and pictures and not (labels in ("folders", "names") and _are_figures(pictures)):
            return (photos.READER, pictures), []
        match, others = _best(rest, readers)
        if match and converted and is_set(rest, match) is False:
            match = None
    if match or not converted:
        return match, others
    first = _oldest(converted)
    reason = f"it is a newer converted set than {first[0]}. Open it by its own name"
    return (NPZ_READER, first), [Skipped(str(e), reason) for e in converted if e not in first]
