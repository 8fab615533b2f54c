"""Getting back from a set's small images to the picture files that they were made from."""

import hashlib
import threading
import weakref
from contextlib import ExitStack
from pathlib import Path

from linviz.files import picture
from linviz.files.readers.listing import FileEntry
from linviz.files.readers.locating import locate
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.work import silent
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.reading import Reading


class OriginalFiles:
    """The folder or archive is listed again when the first file is asked for."""

    def __init__(self, path: Path, choices: Reading, dataset: Dataset) -> None:
        self._path, self._choices = path, choices
        self._names, self._hashes = dataset.file_names, dataset.file_hashes
        self._entries: dict[str, FileEntry] | None = None
        self._lock = threading.Lock()
        self._open_archives = ExitStack()
        weakref.finalize(self, self._open_archives.close)

    def read(self, index: int) -> bytes:
        with reading(self._names[index]):
            entry = self._entry(index)
            picture.check_file_size(entry.size)
            data = entry.read()
            if hashlib.sha256(data).digest()[:16] != self._hashes[32 * index : 32 * index + 16]:
                raise BadFileError("it has changed since the set was opened. Open the set again")
            return data

    def path(self, index: int) -> str:
        with reading(self._names[index]):
            return self._entry(index).path if self._path.is_dir() else str(self._path)

    def _entry(self, index: int) -> FileEntry:
        with self._lock:
            if self._entries is None:
                listing, _ = locate(self._path, self._choices, self._open_archives, silent)
                self._entries = {str(entry): entry for entry in listing.entries}
        if self._names[index] not in self._entries:
            raise BadFileError("it is no longer there. Open the set again")
        return self._entries[self._names[index]]
