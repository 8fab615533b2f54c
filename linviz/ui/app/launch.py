"""Starting the window, for a user or for `linviz check`."""

import os
import signal
import sys
import threading
import unicodedata
from pathlib import Path

from PySide6.QtCore import (
    QEvent,
    QMessageLogContext,
    Qt,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from linviz.files.experiments.drafts import Drafts
from linviz.files.places import data_folder
from linviz.files.preferences import Preferences
from linviz.learn.base.errors import LinvizError
from linviz.ui.app.faults import Faults
from linviz.ui.app.runtime import window_runtime
from linviz.ui.app.window import Window
from linviz.ui.widgets.overrides import guarded

_WITHOUT_A_WINDOW = "The commands info, knn, train, cv and convert need no display."


def _normal_path(word: str) -> str:
    return unicodedata.normalize("NFC", os.path.realpath(os.path.expanduser(word)))


@guarded
class _Application(QApplication):
    """Opens the files that macOS's Finder sends.

    At the start, macOS also sends each word of the process's command line as such a file: the
    launcher script, the `linviz` of `python -m linviz`, and a path that is being opened already.
    Those are ignored until the user leaves the app, as they must to reach the Finder.
    """

    window: Window | None = None

    def __init__(self) -> None:
        super().__init__(["linviz"])  # Qt would act on words such as -style.
        self._command_line = [*sys.orig_argv, *sys.argv]
        self.applicationStateChanged.connect(self._forget_command_line)

    def _forget_command_line(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            self._command_line = []

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QFileOpenEvent)
            and self.window
            and _normal_path(event.file()) not in map(_normal_path, self._command_line)
        ):
            self.window.opener.open(event.file())
        return super().event(event)


def _application() -> QApplication:
    """Starts Qt. Without a display it exits with a clear message, where Qt would abort."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, variables)):
        raise LinvizError(
            "There is no display to open the window on. "
            f"Start linviz from a desktop. {_WITHOUT_A_WINDOW}"
        )
    heard: list[str] = []

    def listen(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            # The first warning has the cause: no display, or a missing library.
            cause = (heard[0] if heard else message).strip().rstrip(".")
            words = f"The window cannot be opened. Qt says: {cause}. {_WITHOUT_A_WINDOW}"
            print(f"linviz: {words}", file=sys.stderr, flush=True)
            os._exit(1)
        heard.append(message)

    qInstallMessageHandler(listen)
    app = _Application()
    qInstallMessageHandler(None)
    app.setApplicationName("linviz")
    app.setDesktopFileName("linviz")
    return app


def run(path: str | None) -> int:
    app, home = _application(), data_folder()
    with window_runtime():
        preferences = Preferences(home / "preferences.json")
        window = Window(preferences, Drafts(home / "drafts"), path, images_first=True)

        def quit_now() -> None:
            window.close_without_asking()
            app.exit()  # Also if a dialog is open.

        if isinstance(app, _Application):
            app.window = window
        sys.excepthook = hook = Faults(window).hook
        threading.excepthook = lambda e: hook(
            e.exc_type, e.exc_value or e.exc_type(), e.exc_traceback
        )
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):  # Windows has no SIGHUP.
                signal.signal(number, lambda *_: QTimer.singleShot(0, quit_now))
        app.commitDataRequest.connect(lambda _: window.documents.secure())  # Before a log-out.
        window.show()
        window.session.data.loading.finish_if_quick(150)  # The first frame then has the images.
        return app.exec()


def check(screenshot: Path | None) -> list[str]:
    """Runs `linviz check` in a window that neither reads nor writes the user's saved state."""
    from linviz.ui.app.self_check import check_window

    _application()
    with window_runtime():
        window = Window(Preferences(None), Drafts(None))
        try:
            return check_window(window, screenshot)
        finally:
            window.close()
