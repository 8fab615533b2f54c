"""Random actions at the real window, in the middle of running jobs. No work may be lost.

LINVIZ_STRESS sets their number and LINVIZ_SEED the seed. With `-s` it prints the memory in use.
"""

import gc
import os
import random
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget

from linviz.files import library
from linviz.files.remote.catalogue import BUNDLED, REMOTES
from linviz.learn.features import patches
from linviz.learn.runs.settings import Settings
from linviz.learn.survey import doubts, layout
from linviz.state.documents import autosave
from linviz.state.trainer import FULL_SPEED
from linviz.ui.app.exporting import DATA_EXPORTS
from linviz.ui.app.toolbar import WORKSPACES
from tests.files.builders import encoded, npz, pictures, put
from tests.ui.ledger import Ledger, Work
from tests.ui.user import LEFT, RIGHT, Key

ACTIONS = int(os.environ.get("LINVIZ_STRESS", 400))
KEYS = [
    getattr(Key, f"Key_{k}")
    for k in ["Left", "Right", "Up", "Down", "Home", "End", "Space", "Delete", "Escape"]
]
TYPED = ["", "0", "1", "3", "40", "0.01", "1e9", "-1", "x"]


def controls_in(widget):
    """Those that are in view and enabled, and that Tab can reach."""
    for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if child.isVisible() and child.isEnabled():
            if child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
                yield child
            else:
                yield from controls_in(child)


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
        self.photos = folder / "pets"
        for at, (image, label) in enumerate(zip(*pictures(40, (8, 8, 3), 2), strict=True)):
            put(self.photos / ("cat", "dog")[label] / f"{at}.png", encoded(image))
        self.places += [self.photos, folder / "renamed.linviz"]
        self.ledger = Ledger(home)
        self.open_window(self.photos)

    def open_window(self, place=None, expected=None):
        self.user = self.start(self.home, place)
        self.user.window.picker._ask = lambda _, mode, kinds="", name="": (
            self.folder / ("work.linviz" if name.endswith(".linviz") else name) if name else None
        )
        if expected:
            expected.assert_in(self.user.session.experiment())
        self.ledger.watch(self.user.window)
        self.ledger.check_the_disk()

    def restart(self):
        work = self.ledger.note(self.user.window)
        self.user.quit()
        self.open_window(expected=work)

    def wait_for_autosave(self):
        """Gives the work that has now been in the window for long enough to be safe."""
        window = self.user.window
        self.user.session.data.loading.cancel()
        work, saver = self.ledger.note(window), window.documents.autosave
        edits = saver._edits
        self.user.until(lambda: saver._saved_edits >= edits and (saver.has_draft or saver._dormant))
        return work

    def kill(self):
        """Nothing more is written, as after a crash. `test_launch.py` kills a real process."""
        work, window = self.wait_for_autosave(), self.user.window
        window.documents.autosave.stop()
        window._preferences._path = None
        self.user.quit()
        self.open_window(expected=work)

    def use_a_second_window(self):
        """Both windows may train and look at the test set. Afterwards one has it all."""
        first = self.user
        first.session.training.stop()
        first.settle()
        before = self.wait_for_autosave()
        second = self.start(self.home)
        before.assert_in(second.session.experiment())
        expected = before
        for user in self.random.sample([first, second], 2):
            if user.session.data.problem and self.random.random() < 0.7:
                training, old = user.session.training, Work.of(user.session.experiment())
                training.train_now(Settings(steps=3, seed=self.random.randrange(10**6)), FULL_SPEED)
                user.session.browser.open_test()
                user.settle()
                expected += Work.of(user.session.experiment()) - old
        for user in self.random.sample([first, second], 2):
            user.quit()
        self.open_window(expected=expected)
        assert self.user.session.scoreboard.board.looks == expected.looks

    def change_the_photos(self):
        """Adds, deletes, renames or moves one, or renames a class, and opens the folder again."""
        pick, number = self.random.choice, self.random.randrange(10**6)
        self.user.session.data.loading.cancel()
        photo, folder = pick(sorted(self.photos.glob("*/*"))), pick(sorted(self.photos.iterdir()))
        pick(
            [
                lambda: put(folder / f"{number}.png", encoded(pictures(1, seed=number)[0][0])),
                photo.unlink,
                lambda: photo.rename(folder / f"{number}.png"),
                lambda: folder.rename(self.photos / f"class {number}"),
            ]
        )()
        expected = self.ledger.note(self.user.window)
        if self.user.session.data.card.location.where != str(self.photos):
            expected = self.ledger.work_at(self.photos)
        self.user.drop(self.photos, wait=False)
        self.user.until(lambda: not self.user.session.data.loading.busy)
        if expected:
            expected.assert_in(self.user.session.experiment())

    def rename_the_file(self):
        self.user.window.documents.saving.finish()
        if (path := self.folder / "work.linviz").exists():
            path.replace(self.folder / "renamed.linviz")

    def use_autosaved_work(self):
        dialog = self.user.window.opener.show_autosaved()
        dialog.table.selectRow(self.random.randrange(max(1, dialog.table.rows.length)))
        if dialog.delete.isEnabled() and self.random.random() < 0.3:
            self.ledger.forget(dialog._selected().summary.document)
            dialog.delete.click()
            self.user.question()["Delete"].click()
        else:
            dialog.reopen.click()
        dialog.close()

    def edit_a_run(self):
        training = self.user.window.bench.session.training
        if training.runs:
            number = self.random.choice(list(training.runs))
            rename = self.random.random() < 0.4
            edits = self.user.window.bench.session.run_edits
            edits.rename(number, f"run {number}") if rename else edits.delete(number)

    def choose_a_model(self):
        model, hidden = self.random.choice([("linear", 100), ("network", 2), ("network", 30)])
        self.user.window.bench.session.training.change(model=model, hidden=hidden)

    def change_the_split(self):
        field, value = self.random.choice([("test", 0), ("test", None), ("seed", 1), ("seed", 2)])
        self.user.window.bench.session.requests.change_split(**{field: value})

    def answer_about_exposure(self):
        if notice := self.user.window.bench.notices.shown.get("exposure"):
            self.random.choice(list(notice.buttons.values())).click()

    def work_a_control(self):
        user, pick = self.user, self.random.choice
        widget = pick(list(controls_in(user.window.bench)))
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
            self.choose_a_model: 12,
            self.edit_a_run: 10,
            benches.undo.undo: 10,
            benches.undo.redo: 6,
            self.change_the_split: 10,
            self.answer_about_exposure: 150 if bench.session.requests.exposing else 0,
            self.change_the_photos: 10,
            self.rename_the_file: 5,
            self.use_autosaved_work: 8,
            self.restart: 3,
            self.kill: 3,
            self.use_a_second_window: 3,
        }
        self.random.choices(list(choices), list(choices.values()))[0]()
        self.user.qtbot.wait(self.random.choices([1, 10, 40], [16, 3, 1])[0])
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
                assert run.predates_data or run.suits(problem.dataset)


def megabytes():
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * 4096 // 10**6 if statm.exists() else "?"


@pytest.fixture
def short_jobs(tmp_path_factory, monkeypatch):
    """A twentieth of the bundled set and fewer rounds, so that the time goes to the actions."""
    path = tmp_path_factory.mktemp("bundled") / f"{BUNDLED}.npz"
    with np.load(library.resource("data", path.name)) as whole:
        images = {name: whole[name][::20] for name in whole if name != "class_names"}
        np.savez(path, class_names=whole["class_names"], **images)
    monkeypatch.setattr(library, "resource", lambda *_: path)
    monkeypatch.setattr(layout, "ROUNDS", 60)
    monkeypatch.setattr(doubts, "_STEPS", 20)
    monkeypatch.setattr(patches, "_SAMPLES", 4_000)


@pytest.mark.usefixtures("short_jobs")
@pytest.mark.filterwarnings("error")
def test_random_actions_break_nothing(start, home, tmp_path, clothes, mirror, monkeypatch):
    monkeypatch.setattr(autosave, "_DELAY_MS", 200)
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
    monkey.restart()
