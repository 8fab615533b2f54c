"""Knowing a file by its size and SHA-256."""

import hashlib
from pathlib import Path

from linviz.files.safety import reading


def matches(path: Path, size: int, sha256: str) -> bool:
    with reading(path):
        if not path.is_file() or path.stat().st_size != size:
            return False
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == sha256
