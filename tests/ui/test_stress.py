"""Random actions at the real window, in the middle of running jobs.

LINVIZ_STRESS sets their number and LINVIZ_SEED the seed. With `-s` it prints the memory in use.
"""

import gc
import os
import random
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit

from linviz.files.remote.catalogue import REMOTES
from linviz.ui.app.exporting import DATA_EXPORTS
from linviz.ui.app.toolbar import WORKSPACES
from linviz.ui.widgets.layouts import tab_stops
from tests.files.builders import encoded, npz, pictures, put
from tests.ui.user import LEFT, RIGHT, Key

ACTIONS = int(os.environ.get("LINVIZ_STRESS", 400))
KEYS = [
    getattr(Key, f"Key_{k}")
    for k in ["Left", "Right", "Up", "Down", "Home", "End", "Space", "Delete", "Escape"]
]
TYPED = ["", "0", "1", "3", "40", "0.01", "1e9", "-1", "x"]


class Monkey:
    def __init__(self, start, home, folder, clothes):
        self.random = random.Random(int(os.environ.get("LINVIZ_SEED", 0)))
        self.start, self.home, self.folder = start, home, folder
        self.places = [clothes, put(folder / "torn.npz", b"PK"), folder / "work.linviz"]
        for count, shape, classes in ((90, (7, 12, 1), 3), (5, (8, 8, 3), 2), (6, (4, 4, 1), 1)):
            images, labels = pictures(count, shape, classes)
            self.places.append(npz(folder / f"{count}.npz", x=images, y=labels))
        self.places += [
            put(folder / "photo.png", encoded(images[0, ..., 0])),
            folder / "weights.npz",
        ]
        self.user = None
        self.restart()

    def restart(self):
        if self.user:
            self.user.quit()
        self.user = self.start(self.home, None if self.user else self.places[0])
        self.user.window.picker._ask = lambda _, mode, kinds="", name="": (
            self.folder / ("work.linviz" if name.endswith(".linviz") else name) if name else None
        )

    def work_a_control(self):
        user, pick = self.user, self.random.choice
        widget = pick([w for w in tab_stops(user.window.bench) if w.isVisible() and w.isEnabled()])
        here, there = (
            QPointF(self.random.random() * widget.width(), self.random.random() * widget.height())
            for _ in range(2)
        )
        if isinstance(widget, QComboBox):
            widget.activated.emit(self.random.randrange(widget.count()))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, f" {pick(TYPED)}")
            QTest.keyClick(widget, Key.Key_Return)
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif self.random.random() < 0.3:
            QTest.keyClick(widget, pick(KEYS))
        else:
            user.hover(widget, here)
            user.click(widget, here, pick([LEFT, LEFT, RIGHT]), wait=False)
            user.hover(widget, there)

    def act(self):
        window, pick = self.user.window, self.random.choice
        bench, benches = window.bench, window.benches
        choices = {
            self.work_a_control: 700,
            bench.toolbar.train.click: 70,
            lambda: bench.show_workspace(pick(list(WORKSPACES))): 60,
            lambda: bench.toolbar.features.activated.emit(self.random.randrange(3)): 8,
            lambda: self.user.drop(pick(self.places), wait=False): 35,
            lambda: [bar.cancel.click() for bar in self.user.job_bars()]: 30,
            lambda: window.exporter.data(bench.session, pick(list(DATA_EXPORTS))): 15,
            window.opener.save: 15,
            window.documents.revert: 5,
            benches.end_tour if benches.tour else benches.start_tour: 40 if benches.tour else 3,
            lambda: window.appearance.set_scheme(pick(["light", "dark"])): 2,
            lambda: window.resize(*pick([(800, 520), (1280, 720), (1920, 1080)])): 6,
            self.restart: 2.5,
        }
        self.random.choices(list(choices), list(choices.values()))[0]()
        self.user.qtbot.wait(pick([1, 1, 1, 10, 40]))
        while popup := QApplication.activePopupWidget():
            popup.close()

    def check(self):
        """What is in view belongs to the data that is open."""
        session = self.user.session
        problem, answer = session.data.problem, session.query.answer
        assert answer is None or answer.query.problem is problem
        if problem is not None:
            shown = session.browser.rows
            assert not session.scoreboard.sealed or not set(shown) & set(problem.split.test)
            for run in session.training.runs.values():
                assert run.history.latest is None or len(run.history.latest.model.b) == len(
                    problem.classes
                )


def megabytes():
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * 4096 // 10**6 if statm.exists() else "?"


@pytest.mark.filterwarnings("error")
def test_random_actions_break_nothing(start, home, tmp_path, clothes, mirror):
    for name, manner in zip(list(REMOTES), ("good", "busy", "page", "cut"), strict=True):
        mirror.offer(name, [clothes], manner)
    monkey = Monkey(start, home, tmp_path, clothes)
    for done in range(1, ACTIONS + 1):
        monkey.act()
        monkey.check()
        if done % 20 == 0:
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect(1 if done % 200 else 2)
        if done % 500 == 0:
            objects = len(monkey.user.window.findChildren(QObject))
            print(f"{done:,} actions: {megabytes()} MB, {objects:,} Qt objects", flush=True)
