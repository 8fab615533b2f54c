"""A progress line on stderr, if that is a terminal. A download's notice goes to any stderr."""

import sys
from typing import Self

from linviz.cli.streams import tell, write_stderr
from linviz.files.pretrained.weights import DOWNLOAD_NOTICE


class TerminalProgress:
    def __init__(self) -> None:
        self._shown = ""
        self._wanted = sys.stderr.isatty()

    def __call__(self, fraction: float, text: str) -> None:
        if text == DOWNLOAD_NOTICE:
            self._show("")
            tell(text)
        else:
            self._show(f"{fraction:4.0%} {text}"[:78])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if self._wanted and line != self._shown:
            write_stderr(f"\r{line:{len(self._shown)}}\r")
            self._shown = line
