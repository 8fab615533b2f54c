"""A zip of one JSON document and plain arrays: the container of experiments and drafts."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from linviz.files.npy import Npz
from linviz.files.safety import BadFileError, reading, writing
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import LinvizError

Facts = dict[str, Any]
"""What is stored as JSON."""


_DOCUMENT = "experiment.json"


def to_json(facts: Facts, indent: int | None = None) -> bytes:
    return json.dumps(facts, indent=indent, default=lambda number: number.item()).encode()


def write_bundle(
    path: Path, facts: Facts, arrays: Iterable[tuple[str, Array]], compress: bool = False
) -> None:
    method = ZIP_DEFLATED if compress else ZIP_STORED
    with writing(path) as file, ZipFile(file, "w", method) as archive:
        archive.writestr(_DOCUMENT, to_json(facts, indent=1))
        for name, values in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, allow_pickle=False)


@contextmanager
def checking(name: object) -> Iterator[None]:
    """Like `reading`, and also puts the file's name to a missing field or a bad value."""
    with reading(name):
        try:
            yield
        except LinvizError as error:
            if error.__cause__:  # It names a file already.
                raise
            raise BadFileError(f"it has a bad value. {str(error).rstrip('.')}") from None
        except KeyError as error:
            raise BadFileError(f"it lacks {error}") from None


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    """ZipFile would keep a file of its own open for as long as a half-read member lives."""
    with checking(path), open(path, "rb") as file:
        try:
            archive = ZipFile(file)
        except BadZipFile:
            raise BadFileError("it is cut short, or is not a linviz experiment") from None
        with archive:
            yield archive


@contextmanager
def open_bundle(path: Path) -> Iterator[tuple[Facts, Npz]]:
    with open_zip(path) as archive:
        arrays = Npz(archive)
        yield json.loads(archive.read(_DOCUMENT)) if _DOCUMENT in archive.namelist() else {}, arrays
