"""Getting back from a set's small images to the picture files that they were made from."""

import hashlib
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from linviz.files import picture
from linviz.files.readers import parquet
from linviz.files.readers.layouts import sample_zips
from linviz.files.readers.listing import FileEntry, FileListing, printable
from linviz.files.readers.locating import locate
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, silent
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.reading import Reading

_Key = str | bytes
"""A picture's name in the set or, for a row of a Parquet file, the start of its hash."""


@dataclass(frozen=True, slots=True)
class _Stored:
    read: Callable[[], bytes]
    size: int
    path: str
    """The file on the disk that it is, or that holds it."""
    is_packed: bool


def _hash(data: bytes) -> bytes:
    """Only the start: in `Dataset.file_hashes`, the end may name a scale."""
    return hashlib.sha256(data).digest()[:16]


def _files(listing: FileListing, stack: ExitStack) -> Iterator[tuple[_Key, _Stored]]:
    def stored(entry: FileEntry, holder: FileEntry) -> tuple[_Key, _Stored]:
        path = holder.path or listing.archive
        return str(entry), _Stored(entry.read, entry.size, path, not entry.path)

    in_zips = sample_zips.hold_the_pictures(listing)
    for entry in listing.entries:
        if in_zips and sample_zips.is_zip(entry):
            yield from (stored(member, entry) for member in sample_zips.members(entry, stack))
        else:
            yield stored(entry, entry)


def _read_at(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def _parquet_rows(
    listing: FileListing, files: list[FileEntry], stack: ExitStack, report: Report
) -> Iterator[tuple[_Key, _Stored]]:
    """Copied to a temporary file, because one row cannot be read without those around it."""
    copy = stack.enter_context(tempfile.TemporaryFile(prefix="linviz-"))  # noqa: SIM115
    for shard, data in parquet.pictures(listing, files):
        report(0, "Reading the pictures")
        read = partial(_read_at, copy, copy.tell(), len(data))
        copy.write(data)
        yield _hash(data), _Stored(read, len(data), shard.path or listing.archive, True)


class OriginalFiles:
    """The set is listed again, once, when the first picture is asked for.

    A tar or a Parquet file is then unpacked to temporary files, which last as long as this does.
    """

    def __init__(self, path: Path, choices: Reading, dataset: Dataset) -> None:
        self._path, self._choices = path, choices
        self._names, self._hashes = dataset.file_names, dataset.file_hashes
        self._stored: dict[_Key, list[_Stored]] | None = None
        """Files in archives may share a name."""
        self._failure = ""
        self._lock = threading.Lock()
        self._open_archives = ExitStack()
        weakref.finalize(self, self._open_archives.close)

    def read(self, index: int, report: Report = silent) -> bytes:
        return self._find(index, report)[0]

    def path(self, index: int) -> str:
        return self._find(index, silent)[1]

    def _find(self, index: int, report: Report) -> tuple[bytes, str]:
        wanted = self._hashes[32 * index : 32 * index + 16]
        found = self._listed(report).get(self._names[index] if self._names else wanted)
        with reading(self._names[index] if self._names else f"image {index:,}"):
            if not found:
                raise BadFileError("it is no longer there. Open the set again")
            for stored in found:
                picture.check_file_size(stored.size)
                # Packed pictures share one open file, and so its position.
                with self._lock if stored.is_packed else nullcontext():
                    data = stored.read()
                if _hash(data) == wanted:
                    return data, stored.path
            raise BadFileError("it has changed since the set was opened. Open the set again")

    def _listed(self, report: Report) -> dict[_Key, list[_Stored]]:
        with self._lock:
            if self._failure:
                raise LinvizError(self._failure)
            if self._stored is None:
                try:
                    self._stored = self._list(report)
                except LinvizError as error:
                    if self._path.exists():  # Else each picture would unpack a damaged tar anew.
                        self._failure = str(error)
                    raise
            return self._stored

    def _list(self, report: Report) -> dict[_Key, list[_Stored]]:
        found = defaultdict(list)
        with reading(printable(str(self._path))), ExitStack() as stack:
            listing, (reader, files) = locate(self._path, self._choices, stack, report)
            for key, stored in (
                _parquet_rows(listing, files, stack, report)
                if reader is parquet.READER
                else _files(listing, stack)
            ):
                found[key].append(stored)
            self._open_archives.push(stack.pop_all())
        return found
