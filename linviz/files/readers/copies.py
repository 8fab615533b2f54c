"""Finding the files that a download holds twice, as Kaggle's often do."""

import hashlib
import re
from collections import defaultdict

from linviz.files.readers.arrays.names import part_in_path
from linviz.files.readers.listing import FileEntry
from linviz.learn.data.dataset import Skipped


def _digest(entry: FileEntry) -> bytes:
    with entry.open() as stream:
        return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]


def _is_copy(entry: FileEntry, original: FileEntry) -> bool:
    if str(entry) == f"{original}.gz":
        return True
    return entry.size == original.size and _digest(entry) == _digest(original)


def without_copies(entries: list[FileEntry]) -> tuple[list[FileEntry], list[Skipped]]:
    """Of equal files with like names in one split, keep the one nearest to the top."""
    kept: dict[tuple[str, int | None], list[FileEntry]] = defaultdict(list)
    copies: dict[FileEntry, Skipped] = {}
    for entry in sorted(entries, key=lambda entry: len(entry.segments)):
        alike = kept[re.sub(r"\.gz$|[-_.]", "", entry.name), part_in_path(entry.segments)]
        if original := next((other for other in alike[:2] if _is_copy(entry, other)), None):
            copies[entry] = Skipped(str(entry), f"it is a copy of {original}")
        else:
            alike.append(entry)
    return [entry for entry in entries if entry not in copies], list(copies.values())
