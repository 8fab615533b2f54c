"""Every classifier's results, and the only way to a test score."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics, QResizeEvent

from linviz.learn.evaluate.scoreboard import Result
from linviz.learn.evaluate.scoring import Score
from linviz.learn.registry.choices import METRICS
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.tables import table
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, label, set_role
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.table import Table
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.wording.seal import account_of_looks

_HEADINGS = "Classifier", "Features", "Validation (95%)", "Test (95%)", "Fit", "Per image", "Stored"
_PADDING, _LEAST_NAME = 11, 110


def _widths(cells: Sequence[Sequence[str]], room: int) -> list[int]:
    """What each column's text needs, at the normal text size. A long name gives way to fit."""
    metrics, scale = QFontMetrics(theme.font()), theme.px(100) / 100
    name, *others = (
        math.ceil(max(map(metrics.horizontalAdvance, column)) / scale) + _PADDING
        for column in zip(_HEADINGS, *cells, strict=True)
    )
    return [min(name, max(_LEAST_NAME, int(room / scale) - sum(others))), *others]


def _accuracy(score: Score | None) -> str:
    if score is None:
        return "–"
    low, high = score.interval
    return f"{score.accuracy:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def _duration(seconds: float) -> str:
    factor, unit = next(
        (f, u)
        for f, u in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (0, ""))
        if seconds * f >= 1 or not f
    )
    return f"{seconds * factor:.3g} {unit}" if factor else "–"


@guarded
class ScoreboardPane(Pane):
    exports = ("scoreboard",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Scoreboard")
        results, query = session.results, session.query

        def add_knn() -> None:
            results.enter_knn(query.k, query.metric)

        tip = "Score kNN on the validation images, with the k and the distance that are in use."
        self.add = button("Add kNN", tip, lambda: session.requests.when_ready("knn", add_knn))
        tip = "Score the selected line on the test images. Do this once, when all is chosen."
        self.test = button("Score on the test set", tip, self._score, "primary")
        tip = (
            "Accuracy with its 95% interval, the time to fit and to predict, and the numbers kept."
        )
        self.table = Table(self.title, tip)
        self.table.message = "Finished runs are entered here. Press Train, or add kNN."
        self.account = label(wrap=True)
        self._rows: list[Result] = []
        self.build([self.add, self.test], (self.table, 1), JobBar(results.job), self.account)
        self.watch(query.knn_changed, session.training.runs_changed)
        self.watch(session.data.changed, session.scoreboard.changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def _selected(self) -> Result | None:
        chosen = self.table.selectionModel().selectedRows()
        return self._rows[chosen[0].row()] if chosen else None

    def _score(self) -> None:
        if (result := self._selected()) and result in self.session.results.rows:
            self.session.results.score_test(result)

    def refresh(self) -> None:
        session, before = (
            self.session,
            self._selected() if self._rows == self.session.results.rows else None,
        )
        rows = self._rows = session.results.rows
        cells = [
            (
                session.results.title(result),
                REPRESENTATIONS[result.features].title,
                _accuracy(result.validation),
                _accuracy(result.test),
                _duration(result.fit_seconds),
                _duration(result.predict_seconds),
                f"{result.stored:,}",
            )
            for result in rows
        ]
        room = self.width() - theme.px(34)  # Less the margins and a scroll bar.
        columns = list(zip(_HEADINGS, _widths(cells, room), strict=True))
        self.table.show_rows(columns, len(cells), lambda row, at: cells[row][at])
        if rows:
            best = max(rows, key=lambda r: r.validation.accuracy if r.validation else 0)
            self.table.selectRow(rows.index(before or best))
        self.add.setText(f"Add kNN ({METRICS[session.query.metric]}, k = {session.query.k})")
        self.add.setEnabled(session.data.problem is not None)
        self.test.setEnabled(bool(rows and session.data.problem))
        words, warning = account_of_looks(
            session.scoreboard.board, *session.scoreboard.test_images_seen
        )
        set_role(self.account, "bad" if warning else "muted").setText("⚠ " * warning + words)

    def figure(self) -> Figure:
        rows = self.table.rows
        if not rows.length:
            raise NoFigureError(self.title, self.table.message)
        note = f"Accuracies have their 95% intervals in brackets. {self.account.text()}"
        return Figure(self.title, self.about(), table(rows.headings, rows.texts(), 2), note=note)
