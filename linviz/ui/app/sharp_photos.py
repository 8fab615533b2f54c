"""Waiting for the sharp copies of the photos in a figure."""

import time
from collections.abc import Callable

from PySide6.QtCore import QTimer

from linviz.learn.base.errors import LinvizError
from linviz.ui.figures.formats import as_image
from linviz.ui.figures.page import Size
from linviz.ui.workspaces.common.pane import Pane

_PATIENCE = 60
"""Seconds. After that, the small images stand in for the photos that are still missing."""


def when_sharp(pane: Pane, size: Size, then: Callable[[], None]) -> None:
    """Drawing asks for the photos that it lacks, so it is repeated until it asks for none."""
    problem, end = pane.session.data.problem, time.monotonic() + _PATIENCE
    if not (problem and problem.dataset.originals) and not pane.session.new_pictures.in_view:
        then()
        return

    def busy() -> bool:
        return any(store.decoding.busy for store in pane.photo_stores) and time.monotonic() < end

    def ask() -> None:
        if busy():
            QTimer.singleShot(20, pane, ask)
            return
        try:
            with pane.page(size) as page:
                as_image(page, 0.05)
        except LinvizError as error:
            pane.session.failed.emit(error)
            return
        QTimer.singleShot(1, pane, check)

    def check() -> None:
        if busy():
            pane.session.told.emit("Reading the figure's photos…")
            ask()
        else:
            then()

    ask()
