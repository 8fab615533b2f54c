"""The course's CIFAR-10 figures, computed beside the published ones."""

from linviz.learn.evaluate.published import is_cifar10
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.tables import table
from linviz.ui.widgets.controls import button
from linviz.ui.widgets.table import Table
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.wording.published import published_row

_COLUMNS = (("Experiment", 290), ("Published in CS231n", 140), ("Computed here", 120))


class LecturePane(Pane):
    exports = ("lecture",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "The lecture's figures")
        searches = session.searches
        tip = (
            "Takes about a minute. The published figures use the test set, so it counts as a look."
        )
        self.start = button("Reproduce the lecture", tip, searches.reproduce_lecture)
        self.table = Table(self.title, "Each by the course's own protocol, whatever your split is.")
        self.build([self.start], (self.table, 1), JobBar(searches.lecture_job))
        self.watch(searches.figures_changed, session.data.changed)

    def refresh(self) -> None:
        problem, figures = self.session.data.problem, list(self.session.searches.figures)
        able = problem is not None and is_cifar10(problem.dataset)
        self.start.setEnabled(able)
        self.table.message = (
            "Reproducing them uses the test images, so it counts as a look."
            if able
            else "These are figures for CIFAR-10, which is not the open data set."
        )
        self.table.show_rows(
            _COLUMNS, len(figures), lambda row, at: published_row(figures[row])[at]
        )

    def figure(self) -> Figure:
        rows = [published_row(figure) for figure in self.session.searches.figures]
        if not rows:
            raise NoFigureError(self.title, "Press Reproduce the lecture, on CIFAR-10.")
        body = table([heading for heading, _ in _COLUMNS], rows)
        return Figure(self.title, self.about("accuracy by the course's own protocols"), body)
