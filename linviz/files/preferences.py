"""Settings kept between starts. A failure to read or write them is ignored."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from linviz.files.safety import make_folder, writing
from linviz.learn.base.errors import LinvizError

T = TypeVar("T")


class Preferences:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is read or stored."""
        self._path = path
        self._values: dict[str, Any] = {}
        self.reload()

    def reload(self) -> None:
        """Take in what other windows have stored."""
        if self._path is not None:
            with suppress(OSError, ValueError, TypeError, RecursionError):
                self._values |= dict(json.loads(self._path.read_bytes()))

    def get(self, name: str, default: T) -> T:
        """The stored value, or `default` if there is none or it has another type."""
        value = self._values.get(name)
        return value if isinstance(value, type(default)) else default

    def set(self, **values: object) -> None:
        self.reload()
        self._values.update(values)
        if self._path is not None:
            with suppress(LinvizError):
                make_folder(self._path.parent)
                with writing(self._path) as file:
                    file.write(json.dumps(self._values, indent=1).encode())
