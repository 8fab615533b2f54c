"""Works the real window as a user would, and verifies what it shows."""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QEventLoop, QTimer

from linviz.files.exports import write_bytes
from linviz.learn.base.errors import LinvizError
from linviz.learn.fast.search.neighbours import brute_force
from linviz.state.trainer import FULL_SPEED
from linviz.ui.app.toolbar import WORKSPACES
from linviz.ui.app.window import Window
from linviz.ui.widgets import theme
from linviz.ui.widgets.paint import from_image

_PATIENCE = 120
_LEAST_ACCURACY = 0.8
# Downloads and some formats load these late, so nothing else here would miss them.
_LATE_MODULES = (
    "linviz.files.remote.fetch",
    *("pi_heif", "PIL.ImageCms", "PIL._avif"),
    *("pyfive", "arro3.core", "arro3.io"),
)


def _require(holds: object, what: str) -> None:
    if not holds:
        raise LinvizError(f"The check failed: {what}.")


def _check_late_modules() -> None:
    for name in _LATE_MODULES:
        try:
            importlib.import_module(name)
        except ImportError as error:
            raise LinvizError(f"The check failed: {name} cannot be loaded: {error}.") from error


def check_window(window: Window, screenshot: Path | None) -> list[str]:
    _check_late_modules()
    session, bench = window.session, window.own
    trouble: list[object] = []
    session.failed.connect(trouble.append)
    sys.excepthook = lambda kind, error, trace: trouble.append(repr(error))

    def wait(done: Callable[[], object], what: str) -> None:
        deadline, loop = time.monotonic() + _PATIENCE, QEventLoop()
        while True:
            QTimer.singleShot(40, loop.quit)
            loop.exec()
            _require(not trouble, f"{trouble[:1]} while {what}")
            if done():
                return
            _require(time.monotonic() < deadline, f"{what} took too long")

    window.show()
    wait(lambda: session.query.answer and session.idle, "opening the bundled set")
    bench.browser.grid.chosen.emit(5)
    wait(lambda: session.idle, "searching")
    answer, k = session.query.answer, session.query.k
    assert answer is not None
    problem = answer.query.problem
    plain = brute_force(problem.vectors, problem.split.train, answer.query.vector, k, answer.metric)
    _require(answer.query.subject.index == session.browser.rows[5], "the image was not selected")
    _require(np.array_equal(answer.neighbours.indices[:k], plain.indices), "wrong neighbours")

    bench.toolbar.speed.setValue(FULL_SPEED)
    bench.toolbar.train.click()
    wait(lambda: session.training.run and session.idle, "training")
    accuracy = (session.training.run and session.training.run.validation_accuracy) or 0.0
    _require(accuracy >= _LEAST_ACCURACY, f"validation accuracy is only {accuracy:.1%}")

    for name in reversed(WORKSPACES):
        bench.show_workspace(name)
        wait(lambda: session.idle, f"showing {name}")
    shown = window.grab()
    _require(len(np.unique(from_image(shown.toImage())[::4, ::4])) > 100, "the window is blank")
    _require(not theme.icon("linviz").pixmap(16).isNull(), "the icons do not load")
    if screenshot:
        buffer = QBuffer()
        shown.save(buffer, "PNG")
        write_bytes(screenshot, bytes(buffer.data().data()))
    return [
        f"Opened {problem.dataset.name}: {len(problem.dataset):,} images.",
        f"The {k} neighbours of {answer.query.subject.name} equal those of the plain definition.",
        f"Training reached {accuracy:.1%} validation accuracy.",
    ]
