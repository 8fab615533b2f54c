"""Arrays that are slow to make and can be made again. A cache that fails is merely empty."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from linviz.files.places import cache_folder
from linviz.files.safety import make_folder, writing
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import LinvizError


def cached_path(shelf: str, key: str) -> Path:
    return cache_folder() / shelf / f"{key}.npz"


def recall(shelf: str, key: str) -> dict[str, Array] | None:
    try:
        with cached_path(shelf, key).open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
    except Exception:  # Damage shows as every kind of exception.
        return None
    with suppress(OSError):
        os.utime(cached_path(shelf, key))
    return arrays


def remember(shelf: str, key: str, arrays: dict[str, Array], keep: int) -> None:
    """Store the arrays, and leave only the `keep` most recently used files on the shelf."""
    path = cached_path(shelf, key)
    with suppress(LinvizError, OSError):
        make_folder(path.parent)
        with writing(path) as file:
            np.savez(file, allow_pickle=False, **arrays)
        for old in sorted(path.parent.glob("*.npz"), key=os.path.getmtime)[:-keep]:
            old.unlink()
