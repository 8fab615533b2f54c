"""Decoding many small PNGs at once, which takes half the time of opening each with Pillow.

Only the plainest files qualify: 8-bit grey or RGB, intact, and with nothing that could turn them
or make them transparent. Their rows are stacked into one tall picture, which Pillow then decodes.
"""

import struct
import zlib

import numpy as np
from PIL import Image

from linviz.learn.base.arrays import Bytes, Shape

_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_CHUNK_START = struct.Struct(">I4s")
_HARMLESS = {(13, b"IHDR"), (9, b"pHYs"), (1, b"sRGB"), (4, b"gAMA"), (32, b"cHRM"), (7, b"tIME")}
"""The length and the name of each chunk that has no effect on the pixels."""
_COLOUR_TYPES = {"L": 0, "RGB": 2}


class PngStack:
    """Collects PNGs of one size and one mode, `L` or `RGB`."""

    def __init__(self, shape: Shape, mode: str) -> None:
        self._height, self._width, _ = shape
        self._mode = mode
        header = struct.pack(">IIBB3x", self._width, self._height, 8, _COLOUR_TYPES[mode])
        self._start = _START + header
        self._row_bytes = 1 + self._width * len(mode)  # Each row begins with its filter's number.
        self._pictures: list[bytes] = []

    def add(self, data: bytes) -> bool:
        """Take this file's content, if it qualifies."""
        if not data.startswith(self._start):
            return False
        size, inflater = self._height * self._row_bytes, zlib.decompressobj()
        try:
            rows = inflater.decompress(_compressed_rows(data), size + 1)
        except (zlib.error, struct.error):
            return False
        if not inflater.eof or len(rows) != size or max(rows[:: self._row_bytes]) > 4:
            return False
        self._pictures.append(rows)
        return True

    def decode(self) -> Bytes:
        """The pictures that were taken, as N × H × W × 1 or 3."""
        # A filter may refer to the row above, which is zero for a picture's first row.
        rows = bytes(self._row_bytes).join([b"", *self._pictures])
        count, height = len(self._pictures), self._height + 1
        size = self._width, count * height
        tall = Image.frombytes(self._mode, size, zlib.compress(rows, 0), "zip", self._mode)
        return np.asarray(tall).reshape(count, height, self._width, -1)[:, 1:]


def _compressed_rows(data: bytes) -> bytes:
    """The content of the IDAT chunks. Empty if any chunk is damaged or needs a closer look."""
    parts: list[bytes] = []
    start = 8
    while (chunk := _CHUNK_START.unpack_from(data, start)) != (0, b"IEND"):
        end = start + 8 + chunk[0]
        if zlib.crc32(data[start + 4 : end]).to_bytes(4) != data[end : end + 4]:
            return b""
        if chunk[1] == b"IDAT":
            parts.append(data[start + 8 : end])
        elif parts or chunk not in _HARMLESS or (chunk[1] == b"IHDR" and start > 8):
            return b""
        start = end + 4
    return b"".join(parts)
