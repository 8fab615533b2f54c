"""IDX files, as MNIST and its relatives use them, gzipped or not."""

import math
import re
import struct
from contextlib import ExitStack

import numpy as np

from linviz.files import limits
from linviz.files.npy import StoredArray, read_exactly
from linviz.files.readers.base import Contents, Reader, StoredPart, join_parts
from linviz.files.readers.source import Entry, Source, family, part_named
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import TRAIN

_NAME = re.compile(
    r"(.*?)(images?|labels?)(?:[-._]idx\d?(?:[-._]u?byte|[-._]int)?|[-._]ubyte)(\.gz)?"
)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def _claims(entry: Entry) -> bool:
    return bool(_NAME.fullmatch(entry.name))


def _prefix(name: str) -> str:
    return _NAME.sub(r"\1", name)


def _family(name: str) -> str:
    """What the files of one set share: `emnist-digits` of `emnist-digits-test-labels-…`."""
    return family(_prefix(name))


def _open(entry: Entry, stack: ExitStack) -> StoredArray:
    stream = stack.enter_context(entry.unpacked())
    zeros, code, axes = struct.unpack(">HBB", read_exactly(stream, 4))
    if zeros or code not in _TYPES or not axes:
        raise BadFileError("it does not start as an IDX file does")
    shape = struct.unpack(f">{axes}I", read_exactly(stream, 4 * axes))
    limits.check_amount(shape[0], math.prod(shape))
    limits.check_expansion(entry.size, math.prod(shape))
    return StoredArray(stream, shape, np.dtype(_TYPES[code]))


def _read(source: Source, claimed: list[Entry], side: int | None, report: Report) -> Contents:
    families = {_family(entry.name) for entry in claimed}
    if _NAME.fullmatch(source.chosen):
        families = {_family(source.chosen)}
    if len(families) > 1:
        raise BadFileError("it holds several IDX sets. Open one file of the set that you want")
    pairs: dict[str, dict[bool, Entry]] = {}
    for entry in claimed:  # A plain file sorts before its gzipped twin, and so is preferred.
        if _family(entry.name) in families:
            prefix = _prefix(entry.name)
            is_images = entry.name.removeprefix(prefix).startswith("image")
            known = pairs.setdefault(prefix, {}).setdefault(is_images, entry)
            if known.parts[:-1] != entry.parts[:-1] and known.name not in (
                *entry.parts,
                entry.name[:-3],
            ):
                raise BadFileError(f"it holds both {known} and {entry}. Open one of them")
    parts = []
    with ExitStack() as stack:
        for prefix, pair in pairs.items():
            if len(pair) < 2:
                (present,), lacking = pair.values(), "labels" if True in pair else "images"
                raise BadFileError(f"{present} has no {lacking} file beside it")
            with reading(pair[False]):
                stored = _open(pair[False], stack)
                labels = stored.whole()
                if stored.stream.read(1):
                    raise BadFileError("it holds more than its header says")
            with reading(pair[True]):
                images = _open(pair[True], stack)
            parts.append(StoredPart(str(pair[True]), part_named(prefix) or TRAIN, images, labels))
        return join_parts(sorted(parts, key=lambda part: part.part), report)


READER = Reader(_claims, _read)
