"""Writing to stdout and stderr, either of which may be missing, full or closed."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

from linviz.files.safety import cause

_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)
"""A reader such as `head` has seen enough. The second is how Windows says so."""


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or stream.closed:  # A windowed build on Windows has neither.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Python flushes again on exit, and would complain of the text that is still buffered.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


def write_stderr(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, text)


def tell(message: str) -> None:
    write_stderr(f"linviz: {message}\n")


def write_stdout(text: str) -> bool:
    """Returns whether the text was written."""
    try:
        _write(sys.stdout, text)
    except OSError as error:
        if error.errno not in _READER_HAS_LEFT:
            tell(f"Cannot write the output: {cause(error)}.")
        return False
    return True
