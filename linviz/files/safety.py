"""Reading that names the file when it fails, and writing that never leaves half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from linviz.learn.base.errors import LinvizError


class BadFileError(Exception):
    """What is wrong with a file, for `reading` to put its name to."""


def cause(error: BaseException) -> str:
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
    """Decoders meet damaged input with every kind of exception. Make each a message."""
    try:
        yield
    except LinvizError:
        raise
    except Exception as error:
        raise LinvizError(f"Cannot read {name}: {cause(error)}.") from error


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and replace it only when all is on the disk."""
    target = Path(os.path.realpath(path))  # A link stays a link.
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
