"""The temporary files of writes in progress, and telling them from those that a crash left.

A writer holds a lock on its file, which the system releases however the process ends.
"""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_NAME = ".linviz-{}.partial"


@contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """A new empty file, safe from `clear_abandoned`. It is deleted unless it has been renamed."""
    while True:
        path = folder / _NAME.format(secrets.token_hex(6))
        try:
            with path.open("xb") as lock:
                if sys.platform == "win32":
                    lock.close()  # Windows cannot rename an open file.
                else:
                    with suppress(OSError):  # On a disk without locks, nothing is cleared either.
                        fcntl.flock(lock, fcntl.LOCK_EX)
                if path.exists():  # It may have been cleared just before it was locked.
                    yield path
                    return
        finally:
            with suppress(OSError):
                path.unlink()


def clear_abandoned(folder: Path) -> None:
    """Delete the partial files directly in this folder that no process is writing."""
    with suppress(OSError):
        for path in folder.glob(_NAME.format("*")):
            with suppress(OSError):
                _delete_if_abandoned(path)


def _delete_if_abandoned(path: Path) -> None:
    if sys.platform == "win32":
        # Windows refuses to delete an open file. The wait covers a closed one not yet renamed.
        if time.time() - os.path.getmtime(path) > 60:
            path.unlink()
    elif path.is_file():
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            path.unlink()
