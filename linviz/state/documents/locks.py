"""Only one window may write a draft. The lock of a window that has crashed is free again."""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile


class Locks:
    """The drafts that this window holds. Any thread may call it."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._held: dict[str, QLockFile] = {}
        self._guard = threading.Lock()

    def acquire(self, id: str) -> bool:
        """False if another window has the draft open."""
        with self._guard:
            if self._folder is None or id in self._held:
                return True
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
            lock = QLockFile(str(self._folder / f"{id}.lock"))
            lock.setStaleLockTime(0)  # A lock lasts as long as its process, however long that is.
            if lock.tryLock(0):
                self._held[id] = lock
            # On a full disk no lock can be made. The draft must still open.
            return lock.error() != QLockFile.LockError.LockFailedError

    def release(self, keep: Collection[str] = ()) -> None:
        with self._guard:
            for id in set(self._held) - set(keep):
                self._held.pop(id).unlock()
