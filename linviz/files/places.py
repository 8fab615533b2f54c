"""Where linviz finds its own files, and where it keeps the user's."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "LINVIZ_HOME"


def resource(*parts: str) -> Path:
    """A bundled file. Wheels and the frozen app hold these in the package, a checkout beside it."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)


def data_folder() -> Path:
    """For preferences, automatically saved work and the log."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) if home else platformdirs.user_data_path("linviz", appauthor=False)


def cache_folder() -> Path:
    """For what can be fetched or computed again."""
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / "cache" if home else platformdirs.user_cache_path("linviz", appauthor=False)
