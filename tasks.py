#!/usr/bin/env python3
"""Usage: python3 tasks.py TASK [ARGUMENTS]

  run [ARGUMENTS]    open the window, or run a linviz command
  test [ARGUMENTS]   run the tests in parallel; arguments go to pytest, and
                     -s or -n0 keeps the tests in one process
  lint               check style, format, types and the direction of imports
  package            build the app into dist/
  bench [ARGUMENTS]  run the benchmarks
  screenshots        redraw the pictures in docs/
  wine TASK [...]    do run, test or package with Windows' Python, under Wine

Each task first installs what it needs into .venv, beside this file. Wine's
files go to ~/.cache/linviz-wine, or to the folder named by LINVIZ_WINE.
"""

import sys

# Checked before the other imports, which may fail on an older Python.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("linviz needs Python 3.11 or newer, and this is Python " + sys.version.split()[0])

import hashlib
import os
import shutil
import subprocess
import venv
from collections.abc import Callable
from pathlib import Path

from tools import system, wine

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

EXTRAS = {
    "run": set(),
    "test": {"test"},
    "lint": {"lint"},
    "package": {"package"},
    "bench": {"bench"},
    "screenshots": set(),
}

WINE_TASKS = ("run", "test", "package")

# A worker for each core, but at most four, since each holds its own windows and data sets.
# The user's arguments come after these, and so override them.
PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")


def python(*arguments: str, folder: Path = ROOT) -> None:
    subprocess.run([PYTHON, *arguments], cwd=folder, check=True)


def prepare(extras: set[str]) -> None:
    """Install linviz and `extras` into .venv, unless they are there already.

    A stamp file records a hash of pyproject.toml and the checkout's path, then the extras
    installed.
    """
    stamp = VENV / "linviz-installed.txt"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    # Create the environment if it is missing or half made, or if its Python has been removed.
    if not (PYTHON.exists() and shutil.which("pip", path=PROGRAMS)):
        venv.create(VENV, clear=not PYTHON.exists(), with_pip=True, symlinks=os.name != "nt")
    recorded = stamp.read_text().split() if stamp.exists() else []
    installed = set(recorded[1:]) if digest in recorded else None
    if installed is not None and extras <= installed:
        return
    print(f"Installing into {VENV}. The first time takes a minute or two.", file=sys.stderr)
    target = f".[{','.join(sorted(extras))}]" if extras else "."
    python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
    stamp.write_text(" ".join([digest, *sorted(extras | (installed or set()))]))


def perform(task: str, arguments: list[str], python: Callable[..., None]) -> None:
    if task == "run":  # Stay in the caller's folder, so that relative paths work.
        python("-P", "-m", "linviz", *arguments, folder=Path.cwd())
    elif task == "test":
        python("-m", "pytest", *PARALLEL, *arguments)
    elif task == "lint":
        python("-m", "ruff", "check")
        python("-m", "ruff", "format", "--check")
        python("-m", "mypy")
        subprocess.run([PROGRAMS / "lint-imports"], cwd=ROOT, check=True)
    elif task == "package":
        python("-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", "linviz.spec")
        python("-m", "tools.archives")
    elif task == "bench":
        python("-m", "tests.benchmarks", *arguments)
    elif task == "screenshots":
        python("tools/screenshots.py", *arguments)


def perform_here(task: str, arguments: list[str]) -> None:
    if sys.platform == "linux":
        system.provide(system.missing(freezing=task == "package"))
    prepare(EXTRAS[task])
    perform(task, arguments, python)


def perform_under_wine(task: str, arguments: list[str]) -> None:
    wine.prepare()
    perform(task, arguments, wine.python)
    if task == "package":  # Linux's makensis, and an installer that needs no 32-bit Wine.
        subprocess.run([sys.executable, "-m", "tools.installer"], cwd=ROOT, check=True)


def main(arguments: list[str]) -> int:
    under_wine = arguments[:1] == ["wine"]
    task, *rest = arguments[under_wine:] or [""]
    if task not in (WINE_TASKS if under_wine else EXTRAS):
        asked = task in ("-h", "--help")
        print(__doc__, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        (perform_under_wine if under_wine else perform_here)(task, rest)
    except subprocess.CalledProcessError as error:  # The program has printed its own error.
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
