"""How the first release chose among a folder's formats, for experiments that were made with it."""

import os
from collections.abc import Sequence
from typing import IO
from zipfile import ZipFile

from linviz.files.npy import Npz
from linviz.files.readers import cifar, idx, photos, table
from linviz.files.readers.base import Match, Reader, passes
from linviz.files.readers.listing import FileEntry
from linviz.files.readers.npz import NPZ_READER, holds_images

_READERS = (cifar.READER, idx.READER, photos.READER, NPZ_READER, table.READER)
_PICTURES = ".jpg .jpeg .jpe .jfif .png .webp .bmp .tif .tiff .gif .heic .heif"


def _recognizes(reader: Reader, entry: FileEntry) -> bool:
    if reader is photos.READER:
        return os.path.splitext(entry.name)[1] in _PICTURES.split()
    return reader.recognizes(entry)


def _are_figures(match: Match) -> bool:
    return match[0] is photos.READER and len({entry.segments[:-1] for entry in match[1]}) == 1


def _lacks_images(stream: IO[bytes]) -> bool:
    with ZipFile(stream) as archive:
        return not holds_images(Npz(archive).names)


def first_match(entries: list[FileEntry], readers: Sequence[Reader]) -> Match | None:
    known = (reader for reader in _READERS if reader in readers)
    matches = [(r, own) for r in known if (own := [e for e in entries if _recognizes(r, e)])]
    if len(matches) > 1 and _are_figures(matches[0]):
        return matches[1]
    return matches[0] if matches else None


def set_beside_converted(entries: list[FileEntry], readers: Sequence[Reader]) -> Match | None:
    rest = [e for e in entries if not (NPZ_READER.recognizes(e) and passes(e, _lacks_images))]
    match = first_match(rest, readers)
    if match is None or _are_figures(match):
        return None
    return match if match[0] is not table.READER or table.is_plainly_one_set(match[1]) else None
