"""A grid of learning rates and values of λ, and the templates along λ."""

from PySide6.QtCore import Signal

from linviz.learn.evaluate.sweep import Cell
from linviz.learn.runs.settings import Settings
from linviz.render.features import draw_templates
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.grouped import picture_rows
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.tables import matrix
from linviz.ui.widgets.controls import button
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.matrix import Matrix
from linviz.ui.widgets.matrix_model import MatrixCell
from linviz.ui.widgets.template_rows import TemplateRows
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.template_key import template_key
from linviz.ui.workspaces.common.wording import STRONGEST_UNITS

_OPEN = "Click to open this run."


def _accuracies(cell: Cell) -> str:
    return f"train {cell.train_accuracy:.1%}\nvalidation {cell.validation_accuracy:.1%}"


def _swept(base: Settings) -> str:
    return f"{base.hidden} units, " * base.model_kind.has_hidden_units + base.loss_kind.title


class SweepPane(Pane):
    exports = ("sweep",)
    row_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Learning rate × λ")
        searches = self._searches = session.searches
        tip = "Train 25 runs around the defaults, with the other settings as they are now."
        self.start = button("Sweep", tip, self._start, "primary")
        self.start.setObjectName("tour:sweep")
        self.matrix = Matrix("Sweep", f"Validation accuracy of each run. {_OPEN}")
        self.matrix.chosen.connect(self._open)
        self.row: int | None = None
        """The learning rate that was last clicked."""
        kept("sweep.row", self)
        self.build([self.start], (self.matrix, 1), JobBar(searches.sweep_job))
        self.watch(searches.sweep_changed, session.data.changed)

    def kept_value(self) -> int | None:
        return self.row

    def use_kept(self, value: object) -> None:
        grid = self._searches.grid
        fits = grid and isinstance(value, int) and 0 <= value < len(grid.rates)
        self.row = value if fits and isinstance(value, int) else None
        self.row_changed.emit()

    def _start(self) -> None:
        self.row = None
        self.session.requests.when_ready("sweep", self._searches.start_sweep)

    def _open(self, row: int, column: int) -> None:
        self.row = row
        self._searches.open_cell(row, column)
        self.row_changed.emit()

    def refresh(self) -> None:
        grid, cells, best = (
            self._searches.grid,
            dict(self._searches.cells),
            self._searches.best_cell,
        )
        self.start.setEnabled(self.session.training.untrained is not None)
        self.subtitle.say(f"{_swept(grid.base)}, validation accuracy" if grid else "")
        if grid is None:
            self.matrix.show_message("Press Sweep to train a grid of runs, and watch it fill in.")
            return
        worst = min((c.validation_accuracy for c in cells.values() if not c.diverged), default=0)

        def describe(row: int, column: int) -> MatrixCell:
            cell = cells.get((row, column))
            if cell is None:
                return MatrixCell("…", tip=_OPEN, spoken="not trained yet")
            if cell.diverged or best is None:
                return MatrixCell("✗ diverged", 0.18, "bad", f"The loss blew up.\n{_OPEN}")
            share = (cell.validation_accuracy - worst) / (best.validation_accuracy - worst or 1)
            tip = f"{_accuracies(cell)}\n{_OPEN}"
            text, is_best = f"{cell.validation_accuracy:.1%}", cell is best
            spoken = f"{text}, the best" if is_best else text
            return MatrixCell(text, 0.08 + 0.92 * share**3, "fill", tip, is_best, spoken)

        rates, regs = [f"rate {v:g}" for v in grid.rates], [f"λ {v:g}" for v in grid.regs]
        self.matrix.show_cells(rates, regs, describe)

    def figure(self) -> Figure:
        grid, done = self._searches.grid, dict(self._searches.cells)
        if grid is None or not done:
            raise NoFigureError(self.title, "Press Sweep to train a grid of runs.")
        rates, regs = [f"{v:g}" for v in grid.rates], [f"{v:g}" for v in grid.regs]
        cells = {place: self.matrix.cells.cell(*place) for place in done}
        total = len(rates) * len(regs)
        return Figure(
            self.title,
            self.about(self.subtitle.text(), f"{len(done)} of {total} runs" * (len(done) < total)),
            matrix(rates, regs, cells, ("learning rate", "regularization λ")),
            [Swatch("darker is more accurate", "fill"), Swatch("the best", "text", "□")],
        )


class AlongRegPane(Pane):
    def __init__(self, session: Session, sweep: SweepPane) -> None:
        super().__init__(session, "Templates along λ")
        self._sweep = sweep
        self._cells: list[Cell] = []
        self.rows = TemplateRows(self.title, f"More λ gives smoother templates. {_OPEN}")
        self.rows.chosen.connect(self._open)
        self.build([], (self.rows, 1))
        self.watch(session.searches.sweep_changed, sweep.row_changed)

    def _open(self, index: int) -> None:
        cell = self._cells[index // self.rows.columns]
        self.session.searches.open_cell(cell.row, cell.column)

    def refresh(self) -> None:
        searches, problem = self.session.searches, self.session.data.problem
        grid, waiting = searches.grid, "A sweep's templates show here, from speckled to smooth."
        if grid is None or problem is None:
            self.subtitle.say("")
            self.rows.show_cells(0, waiting)
            return
        row = len(grid.rates) // 2 if self._sweep.row is None else self._sweep.row
        own = [cell for place, cell in sorted(searches.cells.items()) if place[0] == row]
        self._cells = [cell for cell in own if not cell.diverged]
        which = f"{STRONGEST_UNITS}, " * grid.base.model_kind.has_hidden_units
        self.subtitle.say(f"{which}at learning rate {grid.rates[row]:g}")
        self.rows.show_rows(
            [f"λ {grid.regs[cell.column]:g}\n{_accuracies(cell)}" for cell in self._cells],
            problem.classes,
            [draw_templates(problem.representation, cell.templates) for cell in self._cells],
            "Every run at this learning rate diverged." if own else waiting,
        )

    def figure(self) -> Figure:
        rows, problem = self.rows, self.session.data.problem
        if problem is None or not rows.count:
            raise NoFigureError(self.title, rows.message)
        key = template_key(problem.representation)
        body = picture_rows(rows.headings, rows.classes, rows.pictures)
        return Figure(self.title, self.about(self.subtitle.text()), body, key.entries, key.note)
