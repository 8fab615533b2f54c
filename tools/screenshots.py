"""Makes every picture in docs/images from the real window. LINVIZ_CIFAR10 names the data."""

import os
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from linviz.files.experiments.drafts import Drafts
from linviz.files.preferences import Preferences
from linviz.learn.base.work import silent
from linviz.state.trainer import FULL_SPEED
from linviz.ui.app.exporting import DATA_EXPORTS
from linviz.ui.app.runtime import window_runtime
from linviz.ui.app.window import Window
from linviz.ui.workspaces.validate import Validate

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def wait(window: Window) -> None:
    """Until all work has ended, and the panes have had time to redraw."""
    calm = 0
    while calm < 30:
        QApplication.processEvents()
        time.sleep(0.02)
        calm = calm + 1 if window.session.idle else 0


def shoot(window: Window, name: str) -> None:
    wait(window)
    window.grab().save(str(IMAGES / f"{name}.png"))
    print(f"docs/images/{name}.png")


def main(cifar: str) -> None:
    preferences = Preferences(None)
    preferences.set(welcomed=True, theme="light")
    window = Window(preferences, Drafts(None), cifar)
    session, bench = window.session, window.own
    window.showNormal()
    window.resize(1440, 860)
    wait(window)
    problem = session.data.problem
    if problem is None:
        sys.exit(f"{cifar} did not open.")
    rows = session.browser.rows
    horses = np.flatnonzero(problem.labels[rows] == problem.classes.index("horse"))
    session.query.select(int(rows[horses[0]]))
    session.training.train_now(session.training.settings, FULL_SPEED)
    shoot(window, "explore")
    DATA_EXPORTS["animation"][2](session)(IMAGES / "templates.gif", silent)
    bench.show_workspace("explain")
    shoot(window, "explain")
    bench.show_workspace("validate")
    if validate := bench.findChild(Validate):
        validate.show_page("sweep")
    session.searches.start_sweep()
    shoot(window, "validate")
    bench.show_workspace("map")
    shoot(window, "map")
    window.appearance.set_scheme("dark")
    bench.show_workspace("plane")
    session.plane.change(shape="ring", classes=3, terms="quadratic")
    for _ in range(1_500):
        session.plane.step()
    shoot(window, "plane")
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    with window_runtime():
        main(os.environ.get("LINVIZ_CIFAR10") or sys.exit("Set LINVIZ_CIFAR10 to CIFAR-10's path."))
