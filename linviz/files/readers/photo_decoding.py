"""From a set's picture files to one array of images."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from linviz.files import limits, picture
from linviz.files.optional_formats import MissingLibraryError
from linviz.files.plain_png import PngStack
from linviz.files.readers import photo_cache
from linviz.files.readers.base import ReadOptions
from linviz.files.readers.listing import FileEntry
from linviz.files.readers.photo_cache import Pictures
from linviz.files.safety import cause
from linviz.learn.base.arrays import Array, Bytes, Shape, pieces
from linviz.learn.base.work import Report, in_parallel
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.picture_scale import Depth, Scale, choose_scale

_WORTH_THREADS = 6_000
"""Files of fewer bytes decode so fast that threads would mostly wait for Python's lock."""


@dataclass(frozen=True, eq=False)
class DecodedSet:
    images: Bytes
    """A row for each file. That of a skipped file holds nothing."""
    outcomes: list[bytes | Skipped]
    """Each file's hash, or why it was skipped."""
    scale: Scale | None = None


class Unavailable(Skipped):
    """A file that may be sound: the disk or the memory failed."""


def _load(entry: FileEntry) -> bytes:
    picture.check_file_size(entry.size)
    return entry.read()


def _has_other_size(facts: Array, shape: Shape) -> bool:
    other = (facts["height"] != shape[0]) | (facts["width"] != shape[1])
    return bool(other[facts["width"] > 0].any())


class _Decoder:
    """Decodes one set's files, and takes from the cache those that it has decoded before."""

    def __init__(self, photos: list[FileEntry], rules: int, report: Report) -> None:
        self._photos, self._rules, self._report = photos, rules, report
        self._identity = photo_cache.set_identity(photos)
        self._earlier_hashes = photo_cache.load_hashes(self._identity)
        self._hashes = [self._earlier_hashes.get(photo.stamp, b"") for photo in photos]
        self._skipped: dict[int, Skipped] = {}

    def small_shape(self) -> Shape | None:
        """The shape of the first readable picture, if that is small."""
        for photo in self._photos:
            try:
                image, _, _ = picture.decode(_load(photo), limits.SMALL_PHOTO, rules=self._rules)
            except Exception:  # `decode` will report this file as skipped.
                continue
            return (image.height, image.width, 3) if max(image.size) <= limits.SMALL_PHOTO else None
        return None

    def decode(self, shape: Shape, scale: Scale | None = None, exact: bool = False) -> Pictures:
        """Bring the pictures to `shape`. With `exact`, give up once one has another size."""
        photos = self._photos
        limits.check_amount(len(photos), len(photos) * math.prod(shape))
        variant = self._identity, self._rules, scale
        earlier = photo_cache.load_pictures(variant, shape)
        earlier_hashes = earlier.facts["hash"].tolist()
        if earlier_hashes == self._hashes:
            return earlier
        known = {digest: row for row, digest in enumerate(earlier_hashes)}
        sources = np.array([known.get(digest, -1) for digest in self._hashes])
        found = Pictures.empty(len(photos), shape)
        given_up = exact and _has_other_size(earlier.facts[sources[sources >= 0]], shape)

        def fill(rows: list[int]) -> None:
            nonlocal given_up
            if not given_up:
                self._decode_files(unknown_files(rows), found, scale)
                if exact and _has_other_size(found.facts[rows], shape):
                    given_up = True

        def unknown_files(rows: list[int]) -> Iterator[tuple[int, bytes]]:
            for row, data in self._read_files(rows):
                sources[row] = source = known.get(self._hashes[row], -1)
                if source < 0:
                    yield row, data

        missing = np.flatnonzero(sources < 0).tolist()
        self._in_batches(fill, [row for row in missing if row not in self._skipped])
        any_new = found.facts["width"].any()
        cached = np.flatnonzero(sources >= 0)
        for piece in pieces(len(cached), math.prod(shape)):
            found.images[cached[piece]] = earlier.images[sources[cached[piece]]]
        found.facts[cached] = earlier.facts[sources[cached]]
        if any_new:
            photo_cache.store_pictures(variant, shape, found, earlier)
        return found

    def _skip(self, row: int, error: Exception) -> None:
        passing = isinstance(error, MemoryError) or getattr(error, "errno", None)
        kind = Unavailable if passing else Skipped
        self._skipped[row] = kind(str(self._photos[row]), cause(error))

    def _read_files(self, rows: list[int]) -> Iterator[tuple[int, bytes]]:
        """Each readable file's row and content. Its hash is noted."""
        for row in rows:
            try:
                data = _load(self._photos[row])
            except Exception as error:
                self._skip(row, error)
                continue
            self._hashes[row] = hashlib.sha256(data).digest()
            yield row, data

    def _decode_files(
        self, files: Iterator[tuple[int, bytes]], found: Pictures, scale: Scale | None
    ) -> None:
        _, height, width, _ = found.images.shape
        shape = height, width, 3
        stacks = {Depth.COLOUR: PngStack(shape, "RGB"), Depth.GREY: PngStack(shape, "L")}
        stacked: dict[Depth, list[int]] = defaultdict(list)
        for row, data in files:
            for depth, stack in stacks.items():
                if scale is None and stack.add(data):
                    stacked[depth].append(row)
                    break
            else:
                try:
                    image, depth, peak = picture.decode(data, max(shape), scale, self._rules)
                except MissingLibraryError as error:
                    raise error.about(self._photos[row]) from None
                except Exception as error:
                    self._skip(row, error)
                    continue
                found.images[row] = picture.fit(image, shape)
                found.facts[row] = self._hashes[row], *image.size, depth, peak
        for depth, rows in stacked.items():
            images = np.ascontiguousarray(stacks[depth].decode())
            found.images[rows] = images
            peaks = zip(rows, images.reshape(len(rows), -1).max(axis=1).tolist(), strict=True)
            found.facts[rows] = [(self._hashes[r], width, height, depth, top) for r, top in peaks]

    def _in_batches(self, work: Callable[[list[int]], None], rows: list[int]) -> None:
        text = f"Reading {len(rows):,} pictures"
        mean_size = sum(self._photos[row].size for row in rows) // max(1, len(rows))
        batches = [rows[piece] for piece in pieces(len(rows), mean_size + 2048, 512 << 10)]
        if mean_size > _WORTH_THREADS:
            in_parallel(work, batches, self._report, text)
            return
        self._report(0, text)
        for done, batch in enumerate(batches, 1):
            work(batch)
            self._report(done / len(batches), text)

    def finish(self) -> list[bytes | Skipped]:
        """Remember the files' hashes, and give each one's, or why the file was skipped."""
        pairs = zip(self._photos, self._hashes, strict=True)
        stamped = {photo.stamp: digest for photo, digest in pairs if photo.stamp and digest}
        if not stamped.keys() <= self._earlier_hashes.keys():
            photo_cache.store_hashes(self._identity, stamped, self._earlier_hashes)
        return [self._skipped.get(row, digest) for row, digest in enumerate(self._hashes)]


def hash_with_scale(digest: bytes, scale: Scale | None) -> bytes:
    """The hash's end names the scale, so that a set's fingerprint changes with its pixels.

    A roster knows a file by the start of its hash.
    """
    return digest if scale is None else digest[:-2] + scale.white.to_bytes(2)


def decode_set(photos: list[FileEntry], options: ReadOptions, report: Report) -> DecodedSet:
    """Scale the pictures to `options.side`. Without one, small pictures of equal size keep it."""
    side = options.side or limits.DEFAULT_SIDE
    shape = side, side, 3
    if not photos:
        return DecodedSet(np.empty((0, *shape), np.uint8), [])
    decoder, found = _Decoder(photos, options.reading.rules, report), None
    if options.side is None and (own := decoder.small_shape()) and own != shape:
        found = decoder.decode(own, exact=True)
        found, shape = (None, shape) if _has_other_size(found.facts, own) else (found, own)
    found = found or decoder.decode(shape)
    facts = found.facts[found.facts["width"] > 0]
    scale = None if options.reading.rules == 1 else choose_scale(facts["depth"], facts["peak"])
    if scale is None:
        return DecodedSet(found.images, decoder.finish())
    images = decoder.decode(shape, scale).images
    outcomes = [hash_with_scale(o, scale) if isinstance(o, bytes) else o for o in decoder.finish()]
    return DecodedSet(images, outcomes, scale)
