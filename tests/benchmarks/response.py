"""A click and a change of text size, beside the checkout in LINVIZ_BEFORE if it is set.

Each measurement runs this file in a process of its own, on one checkout or the other, in turns.
So it imports nothing of linviz but the command line.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median


def in_the_window():
    from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
    from PySide6.QtGui import QAction
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QMainWindow

    from linviz.cli import main

    class Paints(QObject):
        def __init__(self, widget):
            super().__init__(widget)
            self.count = 0
            widget.installEventFilter(self)

        def eventFilter(self, _, event):
            self.count += event.type() == QEvent.Type.Paint
            return False

    def until(holds):
        while not holds():
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def click(window, metric):
        session, grid, times = window.session, window.own.browser.grid, []
        session.query.set_knn(7, metric)
        until(lambda: session.idle)
        pane = next(own for own in window.own.panes() if own.title == "Nearest neighbours")
        paints = Paints(pane.tiles.viewport())
        for at in range(1, 101):
            grid.reveal(at)
            QTest.qWait(50)
            started, wanted = time.perf_counter(), session.browser.rows[at]
            place = grid.area_of(at).center().toPoint()
            QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
            until(lambda own=wanted: session.query.answer.query.subject.index == own)
            before = paints.count
            until(lambda own=before: paints.count > own and not pane._stale)
            times.append(time.perf_counter() - started)
        return median(times)

    def text_size(window):
        actions, times = {own.text(): own for own in window.findChildren(QAction)}, []
        for title in ("&Larger Text", "&Smaller Text") * 3:
            started = time.process_time()
            actions[title].trigger()
            for _ in range(3):
                app.processEvents()
                time.sleep(0.05)
            times.append(time.process_time() - started)
        return median(times)

    def use(window):
        window.resize(window.screen().size())
        until(lambda: window.session.query.answer and window.session.idle)
        found = {f"click to neighbours painted, {m}": click(window, m) for m in ("l2", "l1")}
        found["text size, processor time, at the start"] = text_size(window)
        for name in ("explain", "validate", "plane", "explore"):
            window.own.show_workspace(name)
            QTest.qWait(200)
        return found | {"text size, after four workspaces were used": text_size(window)}

    def measure():
        window = next(own for own in app.topLevelWidgets() if isinstance(own, QMainWindow))
        print(json.dumps(use(window)), flush=True)
        os._exit(0)

    app = QApplication([])
    QTimer.singleShot(0, measure)
    main([os.environ["LINVIZ_CIFAR10"]])


def measured(checkout, home):
    own = {"PYTHONPATH": checkout, "LINVIZ_HOME": home}
    command = [sys.executable, "-P", os.path.abspath(__file__), "--window"]
    done = subprocess.run(command, env=os.environ | own, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def compare(repeats):
    checkouts = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("LINVIZ_BEFORE")])]
    found = {checkout: [] for checkout in checkouts}
    for _ in range(repeats):
        for checkout in checkouts:
            with tempfile.TemporaryDirectory() as home:
                found[checkout].append(measured(checkout, home))
    for what in found[checkouts[0]][0]:
        now, *before = (1000 * median(own[what] for own in runs) for runs in found.values())
        beside = "".join(f", before {old:.1f} ms: {old / now:.2f} times as fast" for old in before)
        print(f"  {what:<46} {now:.1f} ms{beside}", flush=True)


if len(sys.argv) > 1:
    in_the_window()
else:
    compare(3)
