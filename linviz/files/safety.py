"""Read errors that name the file, and atomic writes that never leave half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from linviz.learn.base.errors import LinvizError


class BadFileError(Exception):
    """Says what is wrong with a file, as in "it is empty". `reading` adds the file's name."""


def cause(error: BaseException) -> str:
    """The error in plain words, to follow "Cannot read FILE: " in a message."""
    if isinstance(error, BadFileError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory for it"
    if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8":
        return "it holds text that is not UTF-8"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return f"it is damaged, cut short or not what its name says ({str(error)[:200].rstrip('.')})"


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn any exception into a `LinvizError` that names the file.

    It catches everything, because decoders raise all kinds of exception on damaged input.
    """
    try:
        yield
    except LinvizError:
        raise
    except Exception as error:
        raise LinvizError(f"Cannot read {name}: {cause(error)}.") from error


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write to a temporary file beside `path`, which replaces `path` once it is complete."""
    target = Path(os.path.realpath(path))  # Replace a link's target, not the link.
    if os.path.exists(target) and not os.path.isfile(target):
        raise LinvizError(f"Cannot write {path}: it is not an ordinary file.")
    partial = target.parent / f".linviz-{secrets.token_hex(6)}.partial"
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise LinvizError(f"Cannot write {path}: {cause(error)}.") from error
    finally:
        with suppress(OSError):
            partial.unlink(missing_ok=True)


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LinvizError(f"Cannot create {path}: {cause(error)}.") from error
    return path
