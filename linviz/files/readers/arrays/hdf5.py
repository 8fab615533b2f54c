"""HDF5 files, as h5py writes them."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from linviz.files import limits
from linviz.files.optional_formats import HDF5
from linviz.files.readers.arrays.matching import NamedArray
from linviz.files.readers.arrays.sets import array_reader
from linviz.files.readers.listing import FileEntry
from linviz.files.safe_pickle import text
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array, pieces

_DEEPEST_GROUP = 2
"""Enough for `train/images`. It also ends a loop of links."""
_MOST_ITEMS = 200


def _named(file: FileEntry, key: str, dataset: Any) -> NamedArray:
    shape = tuple(map(int, dataset.shape or ()))

    def check() -> None:
        for size in (math.prod(shape), math.prod(dataset.chunks or ())):
            limits.check_expansion(file.size, size * dataset.dtype.itemsize)
        if dataset.compression not in (None, "gzip"):
            raise BadFileError(
                f"'{key}' is compressed with {dataset.compression}. "
                "Save it again with compression='gzip'"
            )

    def rows() -> Iterator[Array]:
        check()
        width = math.prod(shape[1:])
        # A piece is a whole number of chunks, so that none is unpacked twice.
        step = dataset.chunks[0] if dataset.chunks else 1
        for piece in pieces(math.ceil(shape[0] / step), width * step, 1 << 22):
            yield dataset[piece.start * step : min(shape[0], piece.stop * step)].reshape(-1, width)

    def whole() -> Array:
        check()
        values = np.array(dataset[...])
        if values.dtype.hasobject:  # Strings of varying length.
            return np.array([text(value) for value in values.flat]).reshape(shape)
        return values

    return NamedArray(file, key, shape, dataset.dtype, rows, whole)


def hdf5_arrays(file: FileEntry, stack: ExitStack) -> list[NamedArray]:
    HDF5.require()
    import pyfive

    def visit(group: Any, above: tuple[str, ...]) -> Iterator[NamedArray]:
        if len(group) > _MOST_ITEMS:
            raise BadFileError(
                f"a group in it has {len(group):,} items. Stack the images into one array"
            )
        for name in group:
            item = group.get_lazy_view(name)
            if isinstance(item, pyfive.Dataset):
                yield _named(file, "/".join((*above, name)).lower(), item)
            elif isinstance(item, pyfive.Group) and len(above) < _DEEPEST_GROUP:
                yield from visit(item, (*above, name))

    return list(visit(pyfive.File(stack.enter_context(file.open())), ()))


READER = array_reader((".h5", ".hdf5", ".hdf", ".he5"), hdf5_arrays)
