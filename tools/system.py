"""What linviz needs from a Linux system, and how to get it. Standard library only."""

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys

# Each table maps a library that Qt links to onto its Debian and Ubuntu package.

# Every desktop has these, and they must match its drivers, fonts and keyboard data.
DESKTOP_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libstdc++.so.6": "libstdc++6",
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libwayland-egl.so.1": "libwayland-egl1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxcb.so.1": "libxcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libz.so.1": "zlib1g",
    "libzstd.so.1": "libzstd1",
}

# A desktop without Qt programs often lacks these, so the frozen app carries them.
XCB_HELPERS = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-util.so.1": "libxcb-util1",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing(freezing: bool) -> dict[str, str]:
    """Map each missing library or tool to its Debian package. `freezing` adds PyInstaller's."""
    libraries = DESKTOP_LIBRARIES | XCB_HELPERS
    absent = {name: package for name, package in libraries.items() if not _loads(name)}
    if not importlib.util.find_spec("ensurepip"):
        absent["Python's venv module"] = f"python3.{sys.version_info.minor}-venv"
    if freezing and not shutil.which("objdump"):
        absent["objdump"] = "binutils"
    return absent


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and input(f"{question} [Y/n] ").strip().lower() in ("", "y", "yes")


def provide(absent: dict[str, str]) -> None:
    """Install with apt, asking first unless root. Otherwise say what to install."""
    if not absent:
        return
    if not shutil.which("apt-get"):
        print(f"Install the packages that hold: {', '.join(absent)}", file=sys.stderr)
        return
    packages, root = sorted(absent.values()), os.geteuid() == 0
    print(f"linviz needs these system packages: {' '.join(packages)}", file=sys.stderr)
    if root or (shutil.which("sudo") and _agrees("Install them with sudo?")):
        apt = [*([] if root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        subprocess.run([*apt, "update", "-q"], check=False)  # Go on if one apt source fails.
        subprocess.run([*apt, "install", "-qy", "--no-install-recommends", *packages], check=True)
    else:
        print(f"To install them: sudo apt-get install {' '.join(packages)}", file=sys.stderr)
