"""From a set's picture files to one array of images."""

import hashlib
import math

import numpy as np

from linviz.files import limits, picture
from linviz.files.readers.base import ReadOptions
from linviz.files.readers.listing import FileEntry
from linviz.files.safety import cause
from linviz.learn.base.arrays import Bytes, Shape, pieces
from linviz.learn.base.work import Report, in_parallel
from linviz.learn.data.dataset import Skipped


class _MixedSizesError(Exception):
    """The pictures do not all have the size of the first."""


def _load(entry: FileEntry) -> bytes:
    picture.check_file_size(entry.size)
    return entry.read()


def _small_shape(photos: list[FileEntry]) -> Shape | None:
    """The shape of the first readable picture, if that is small."""
    for photo in photos:
        try:
            width, height = picture.decode(_load(photo), limits.SMALL_PHOTO).size
        except Exception:  # `_decode_all` will report this file as skipped.
            continue
        return (height, width, 3) if max(width, height) <= limits.SMALL_PHOTO else None
    return None


def _decode_all(
    photos: list[FileEntry], shape: Shape, exact: bool, report: Report
) -> tuple[Bytes, list[bytes | Skipped]]:
    """Decode the pictures to `shape`. Also gives each file's hash, or why it was skipped.

    With `exact`, a picture of another size raises `_MixedSizesError` instead of being scaled.
    """
    limits.check_amount(len(photos), len(photos) * math.prod(shape))
    images = np.empty((len(photos), *shape), np.uint8)

    def decode(row: int) -> bytes | Skipped:
        entry = photos[row]
        try:
            data = _load(entry)
            image = picture.decode(data, max(shape))
        except Exception as error:
            return Skipped(str(entry), cause(error))
        if exact and (image.height, image.width) != shape[:2]:
            raise _MixedSizesError
        images[row] = picture.fit(image, shape)
        return hashlib.sha256(data).digest()

    batches = in_parallel(
        lambda piece: [decode(row) for row in range(piece.start, piece.stop)],
        pieces(len(photos), 1, 64 if exact else 4),
        report,
        f"Reading {len(photos):,} pictures",
    )
    return images, [outcome for batch in batches for outcome in batch]


def decode_pictures(
    photos: list[FileEntry], options: ReadOptions, report: Report
) -> tuple[Bytes, list[bytes | Skipped]]:
    """Scale the pictures to `side`. Without one, small pictures of equal size keep it."""
    side = options.side
    if side is None and (shape := _small_shape(photos)):
        try:
            return _decode_all(photos, shape, True, report)
        except _MixedSizesError:
            pass
    side = side or limits.DEFAULT_SIDE
    return _decode_all(photos, (side, side, 3), False, report)
