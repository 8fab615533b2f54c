"""An unexpected error goes to the log and to a message, and the app stays up."""

import sys
import time
import traceback
from contextlib import suppress
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from linviz.files.places import data_folder
from linviz.ui.app.dialogs import Details
from linviz.version import __version__

_MAX_LOG_BYTES = 1 << 20


class Faults(QObject):
    _happened = Signal(str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        # Queued, since the error may come from another thread or from the middle of painting.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def hook(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = f"linviz {__version__} on {sys.platform}\n"
        details += "".join(traceback.format_exception(kind, error, trace))
        if details in self._seen:
            return
        self._seen.add(details)
        log, where = data_folder() / "linviz.log", ""
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            mode = "w" if log.exists() and log.stat().st_size > _MAX_LOG_BYTES else "a"
            with log.open(mode, encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {details}\n")
            where = f" The details are also in {log}"
        self._happened.emit(details, where)

    @Slot(str, str)
    def _tell(self, details: str, where: str) -> None:
        message = f"Something went wrong inside linviz. Your work is still open.{where}"
        if len(self._window.findChildren(Details)) < 3:
            Details(self._window, "Unexpected error", message, details)
