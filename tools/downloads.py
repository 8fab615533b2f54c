"""Where the downloads go, what they are called, and how large they may be."""

import platform
import sys
from pathlib import Path

from linviz.version import __version__

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
APP = DIST / "linviz"
LARGEST_DOWNLOAD = 100_000_000


def download(system: str, suffix: str, machine: str = platform.machine()) -> Path:
    return DIST / f"linviz-{__version__}-{system}-{machine.lower()}{suffix}"


def announce(file: Path) -> None:
    size = file.stat().st_size
    print(f"{file.relative_to(ROOT)}: {size / 1e6:.1f} MB")
    if size > LARGEST_DOWNLOAD:
        sys.exit(f"That is over the limit of {LARGEST_DOWNLOAD / 1e6:.0f} MB.")
