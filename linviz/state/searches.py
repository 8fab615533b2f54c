"""The searches for good settings: accuracy against k, the sweep, and the lecture's figures."""

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.experiments.scene import KSearch, Sweep
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import stage
from linviz.learn.evaluate.published import Reproduced, reproduce
from linviz.learn.evaluate.sweep import Cell, Grid, default_grid, sweep
from linviz.learn.evaluate.validation import (
    SEARCHED_KS,
    KCurve,
    cross_validation_curve,
    training_curve,
    validation_curve,
)
from linviz.learn.registry.choices import METRICS
from linviz.state.data import DataState
from linviz.state.jobs import Job, JobSlot
from linviz.state.scoreboard import ScoreboardState
from linviz.state.trainer import FULL_SPEED
from linviz.state.training import TrainingState


class Searches(QObject):
    k_changed = Signal()
    sweep_changed = Signal()
    figures_changed = Signal()

    def __init__(
        self, parent: QObject, data: DataState, scoreboard: ScoreboardState, training: TrainingState
    ) -> None:
        super().__init__(parent)
        self._data, self._scoreboard, self._training = data, scoreboard, training
        self.curves: list[KCurve] = []
        self.training_curves: list[KCurve] = []
        self.grid: Grid | None = None
        self.cells: dict[tuple[int, int], Cell] = {}
        self.figures: list[Reproduced] = []
        self.k_job, self.sweep_job, self.lecture_job = JobSlot(self), JobSlot(self), JobSlot(self)
        data.about_to_change.connect(self._clear)

    @Slot()
    def _clear(self) -> None:
        for job in (self.k_job, self.sweep_job, self.lecture_job):
            job.cancel()
        self.curves, self.training_curves, self.grid, self.cells = [], [], None, {}
        self.figures = []
        for signal in (self.k_changed, self.sweep_changed, self.figures_changed):
            signal.emit()

    def show_k_search(self, search: KSearch) -> None:
        self.k_job.cancel()
        self.curves, self.training_curves = list(search.curves), list(search.training_curves)
        self.k_changed.emit()

    def show_sweep(self, kept: Sweep) -> None:
        """Cells from before the classes changed are left out."""
        problem = self._data.problem
        shape = problem and (len(problem.classes), problem.vectors.shape[1])
        self.sweep_job.cancel()
        self.grid = kept.grid
        self.cells = {(c.row, c.column): c for c in kept.cells if c.templates.shape == shape}
        self.sweep_changed.emit()

    def show_figures(self, figures: tuple[Reproduced, ...]) -> None:
        self.lecture_job.cancel()
        self.figures = list(figures)
        self.figures_changed.emit()

    def search_k(self, folds: int) -> None:
        """With 0 folds, score on the validation set. The training curves are computed last."""
        problem = self._data.problem
        if problem is None:
            return
        ks = [k for k in SEARCHED_KS if k <= len(problem.split.train)]

        def work(job: Job) -> None:
            for number, metric in enumerate(reversed(METRICS)):
                report = stage(job.report, 0.35 * number, 0.35 * (number + 1))
                if folds:
                    job.deliver((False, cross_validation_curve(problem, metric, ks, folds, report)))
                else:
                    job.deliver((False, validation_curve(problem, metric, ks, report)))
            for number, metric in enumerate(reversed(METRICS)):
                report = stage(
                    job.report, 0.7 + 0.15 * number, 0.85 + 0.15 * number, "Training images"
                )
                job.deliver((True, training_curve(problem, metric, ks, report)))

        def receive(part: tuple[bool, KCurve]) -> None:
            (self.training_curves if part[0] else self.curves).append(part[1])
            self.k_changed.emit()

        self.curves, self.training_curves = [], []
        self._scoreboard.note_choice()
        self.k_job.start(work, text="Searching", receive=receive)
        self.k_changed.emit()

    def start_sweep(self) -> None:
        problem = self._data.problem
        if problem is None:
            return
        try:
            problem.split.held_out("validation")
            grid = default_grid(problem, self._training.settings)
        except LinvizError as error:
            self.sweep_job.failed.emit(error)
            return

        def receive(cell: Cell) -> None:
            self.cells[cell.row, cell.column] = cell
            self.sweep_changed.emit()

        self.grid, self.cells = grid, {}
        self._scoreboard.note_choice()
        self.sweep_job.start(
            lambda job: sweep(problem, grid, job.deliver, job.report),
            text="Sweeping",
            receive=receive,
        )
        self.sweep_changed.emit()

    @property
    def best_cell(self) -> Cell | None:
        sound = [cell for cell in self.cells.values() if not cell.diverged]
        return max(sound, key=lambda c: (c.validation_accuracy, c.column, -c.row), default=None)

    def open_cell(self, row: int, column: int) -> None:
        """A sweep keeps no timelines. The same seed gives the same run, so it is trained again."""
        problem, training = self._data.problem, self._training
        if self.grid is None or problem is None:
            return
        settings = self.grid.settings(row, column)
        for number, run in training.runs.items():
            if run.settings == settings and run.fits(problem) and run.outcome and not run.code:
                training.choose(number)
                return
        training.train_now(settings, FULL_SPEED)

    def reproduce_lecture(self) -> None:
        problem = self._data.problem
        if problem is None:
            return

        def work(job: Job) -> None:
            for figure in reproduce(problem.dataset, job.report):
                job.deliver(figure)

        def receive(figure: Reproduced) -> None:
            if figure.uses_test and not any(other.uses_test for other in self.figures):
                self._scoreboard.note_look()
            self.figures.append(figure)
            self.figures_changed.emit()

        self.figures = []
        self.lecture_job.start(work, text="Reproducing", receive=receive)
        self.figures_changed.emit()
