"""Work that is saved automatically: a draft for each data set and each experiment file."""

import hashlib
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from linviz.files.experiments.experiment import SUFFIX, Experiment, load_experiment, save_experiment
from linviz.files.safety import make_folder, reading
from linviz.learn.base.errors import LinvizError


def document_key(path: Path) -> str:
    """Names a file as it is now, so that a draft never hides a file that has since changed."""
    with reading(path):
        status = path.stat()
    identity = os.fsencode(path) + f" {status.st_size} {status.st_mtime_ns}".encode()
    return hashlib.sha256(identity).hexdigest()


class Drafts:
    """Any thread may call these. What has been `put` can be had back before it is on the disk."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, drafts are dropped."""
        self._folder = folder
        self._waiting: dict[str, Experiment | None] = {}
        self._lock = threading.Lock()

    def put(self, key: str, experiment: Experiment | None) -> None:
        """None discards the draft."""
        if self._folder is not None:
            with self._lock:
                self._waiting[key] = experiment

    def flush(self) -> None:
        with self._lock:
            waiting = dict(self._waiting)
        for key, experiment in waiting.items():
            if experiment is None:
                with suppress(OSError):
                    self._path(key).unlink()
            else:
                make_folder(self._path(key).parent)
                save_experiment(experiment, self._path(key))
            with self._lock:
                if self._waiting.get(key) is experiment:
                    del self._waiting[key]

    def get(self, key: str) -> Experiment | None:
        """A draft that cannot be read is moved aside, so that the next one does not replace it."""
        with self._lock:
            if key in self._waiting:
                return self._waiting[key]
        if self._folder is None or not os.path.exists(path := self._path(key)):
            return None
        try:
            return load_experiment(path)
        except LinvizError as error:
            aside = path.with_stem(f"{path.stem}-unread-{time.time():.0f}")
            with suppress(OSError):
                path.rename(aside)
            raise LinvizError(
                f"Earlier work was not restored. {error} It is kept as {aside}"
            ) from None

    def _path(self, key: str) -> Path:
        assert self._folder is not None
        return self._folder / (hashlib.sha256(key.encode()).hexdigest()[:24] + SUFFIX)
