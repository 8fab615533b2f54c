"""Which classes are taken for which, on the validation images."""

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent

from linviz.learn.registry.choices import METRICS
from linviz.state.browser import Pick
from linviz.state.session import Session
from linviz.ui.widgets.controls import Segments, label
from linviz.ui.widgets.matrix import Matrix
from linviz.ui.widgets.matrix_model import MatrixCell
from linviz.ui.widgets.overrides import guarded
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import count_of, no_data

_SOURCES = {
    "model": ("Linear", "The model in view."),
    "knn": ("kNN", "kNN with the k and the distance that are in use."),
}


@guarded
class ConfusionPane(Pane):
    is_plot = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Confusion matrix")
        self._state, self._source = session.confusion, "model"
        self.sources = Segments(_SOURCES, self._set_source)
        self.matrix = Matrix(self.title, "Click a cell to see its images in the browser.")
        self.matrix.chosen.connect(self._pick)
        self._picked: tuple[Pick | None, tuple[int, int] | None] = None, None
        """What the last click put in the browser, and the cell that was clicked."""
        key = "Rows are true classes and columns are predictions. Click a cell to see its images."
        self.build(
            [self.sources], (self.matrix, 1), JobBar(self._state.job), label(key, "muted", True)
        )
        self.watch(self._state.changed, self._state.job.changed, session.browser.changed)
        self.watch(session.training.runs_changed, session.training.settings_changed)

    def _set_source(self, source: str) -> None:
        self._source = source
        self._state.want(source, "validation")
        self.invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        self._set_source(self._source)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._state.want("", "validation")

    def refresh(self) -> None:
        problem, found, query = (
            self.session.data.problem,
            self._state.current,
            self.session.query,
        )
        shown = self.session.training.shown
        kind = (shown.run if shown else self.session.training).settings.model_kind
        self.sources.buttons["model"].setText(kind.title)
        self.sources.buttons["model"].setAccessibleName(kind.title)
        if problem is None or found is None or not len(found.rows):
            reason = "The validation split is empty." if found else self._state.why_none()
            self.subtitle.say("")
            self.matrix.show_message(reason if problem else no_data(self.session))
            return
        classes, run = problem.classes, self.session.training.run
        counts, shares = found.confusion(len(classes))
        name = (
            run.name
            if run and self._source == "model"
            else f"{METRICS[query.metric]}, k = {query.k}"
        )
        self.subtitle.say(f"{name}: {found.score.accuracy:.1%} of the validation images")
        marked = self._picked[1] if self._picked[0] is self.session.browser.pick else None

        def describe(true: int, column: int) -> MatrixCell:
            if column == len(classes):
                empty = np.isnan(shares[true, true])
                return MatrixCell(
                    "–" if empty else f"{shares[true, true]:.0%}", tip="This class's accuracy"
                )
            count, share = int(counts[true, column]), np.nan_to_num(shares[true, column])
            return MatrixCell(
                str(count or "·"),
                float(share if true == column else min(0.6, 1.5 * share)),
                "fill" if true == column else "second",
                f"{classes[true]} taken for {classes[column]}: {count_of(count, 'image')}",
                marked == (true, column),
                spoken=str(count),
            )

        self.matrix.show_cells(classes, [*classes, "accuracy"], describe)

    def _pick(self, true: int, column: int) -> None:
        problem, found = self.session.data.problem, self._state.current
        if problem is None or found is None:
            return
        chosen, title = found.labels == true, problem.classes[true]
        if column < len(problem.classes):
            chosen &= found.predicted == column
            title += f" taken for {problem.classes[column]}"
        self._picked = Pick(title, found.rows[chosen]), (true, column)
        self.session.browser.show_pick(self._picked[0])
