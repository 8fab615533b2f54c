"""Where linviz finds its own files, and where it keeps the user's."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "LINVIZ_HOME"


def resource(*parts: str) -> Path:
    """The path of a bundled file.

    `resources/` is inside the package in a wheel or the frozen app, and beside it in a checkout.
    """
    package = Path(__file__).resolve().parents[1]
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)


def data_folder() -> Path:
    """The folder for preferences, automatically saved work and the log."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) if home else platformdirs.user_data_path("linviz", appauthor=False)


def cache_folder() -> Path:
    """The folder for files that can be downloaded or computed again."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / "cache" if home else platformdirs.user_cache_path("linviz", appauthor=False)
