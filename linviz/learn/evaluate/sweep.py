"""A grid of runs over the learning rate and λ."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from linviz.learn.base.arrays import Floats
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import WORKERS, Report, in_parallel
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.scoring import score
from linviz.learn.fast.batches import scores_of
from linviz.learn.linear import Linear, predict
from linviz.learn.runs.defaults import make_plan, round_figure
from linviz.learn.runs.settings import LARGEST, SMALLEST_RATE, Settings
from linviz.learn.runs.together import train_together
from linviz.learn.runs.training import evaluate, train

_RATE_FACTORS = (0.01, 0.1, 1, 10, 1_000)
_REG_FACTORS = (0.001, 0.03, 1, 10, 100)
_MOST_STACKED_WEIGHTS = 1 << 20

Place = tuple[int, int]
"""A row and a column."""
Watch = Callable[[float], None]
"""Is given the fraction done now and then, and cancels by raising."""


@dataclass(frozen=True)
class Grid:
    """A row for each learning rate and a column for each λ. `base` has the other settings."""

    base: Settings
    rates: tuple[float, ...]
    regs: tuple[float, ...]

    def settings(self, row: int, column: int) -> Settings:
        return replace(self.base, lr=self.rates[row], reg=self.regs[column])


@dataclass(frozen=True, eq=False)
class Cell:
    """The outcome of one run of the grid."""

    row: int
    column: int
    diverged: bool
    train_accuracy: float
    validation_accuracy: float
    templates: Floats


def default_grid(problem: Problem, base: Settings) -> Grid:
    """Around the data's own defaults, wide enough to show crawling, overfitting and divergence."""
    plan = make_plan(problem, replace(base, lr=None, reg=None))
    rates = tuple(round_figure(plan.lr * factor) for factor in _RATE_FACTORS)
    regs = tuple(round_figure((plan.reg or 1) * factor) for factor in _REG_FACTORS)
    if min(rates) < SMALLEST_RATE or max(regs) > LARGEST:
        raise LinvizError(
            f"With the margin Δ = {base.delta:g}, a sweep would need a learning rate below "
            f"{SMALLEST_RATE:g} or a λ above {LARGEST:g}. Choose a Δ nearer to 1."
        )
    return Grid(base, rates, regs)


def train_cell(problem: Problem, grid: Grid, row: int, column: int, watch: Watch) -> Cell:
    """Train one run of the grid, by itself."""
    settings = grid.settings(row, column)
    plan = make_plan(problem, settings)
    for last in train(problem, settings, plan):
        watch(last.step / plan.steps)
    assert last.evaluation is not None
    diverged, train_rows = last.outcome == "diverged", problem.split.train
    on_train = last.evaluation.train_accuracy
    if not diverged:  # Worth measuring on every training image, not only on the sample.
        scores = scores_of(
            last.model, problem.scaler(settings.preprocessing), problem.vectors, train_rows
        )
        on_train = score(predict(scores), problem.labels[train_rows]).accuracy
    held_out = last.evaluation.validation_accuracy
    return Cell(row, column, diverged, on_train, held_out, last.model.class_templates)


def _stacks(problem: Problem, base: Settings, places: list[Place]) -> list[list[Place]]:
    """A stack for each worker, if memory allows. Dealing them out spreads the runs that diverge.

    Only linear classifiers are stacked: a network's products are wide enough as they are.
    """
    size = base.model_size(problem.vectors.shape[1], len(problem.classes))
    most = max(1, _MOST_STACKED_WEIGHTS // size) if base.model_kind.make is Linear else 1
    count = min(len(places), WORKERS * math.ceil(len(places) / (most * WORKERS)))
    return [places[first::count] for first in range(count)]


def sweep(problem: Problem, grid: Grid, deliver: Callable[[Cell], None], report: Report) -> None:
    """Train every cell, the middle rates first, and hand each over as it ends.

    `deliver` and `report` are called from several threads.
    """
    problem.split.held_out("validation")
    rows = sorted(range(len(grid.rates)), key=lambda row: abs(row - len(grid.rates) // 2))
    places = [(row, column) for row in rows for column in range(len(grid.regs))]
    scaler, loss = problem.scaler(grid.base.preprocessing), grid.base.loss_function
    done = dict.fromkeys(places, 0.0)

    def watch(own: list[Place], fraction: float) -> None:
        done.update({place: max(done[place], fraction) for place in own})
        report(sum(done.values()) / len(places), f"Training {len(places)} runs")

    def alone(place: Place) -> None:
        deliver(train_cell(problem, grid, *place, partial(watch, [place])))
        done[place] = 1

    def together(stack: list[Place]) -> None:
        runs = [grid.settings(*place) for place in stack]
        for number, run in train_together(problem, runs, partial(watch, stack)):
            if run is None:  # Diverging takes few steps. Alone, it keeps its last finite state.
                alone(stack[number])
            else:
                held_out = evaluate(problem, scaler, loss, run.model).validation_accuracy
                deliver(Cell(*stack[number], False, run.train_accuracy, held_out, run.model.W))

    stacks = _stacks(problem, grid.base, places)
    in_parallel(lambda own: together(own) if len(own) > 1 else alone(own[0]), stacks)
