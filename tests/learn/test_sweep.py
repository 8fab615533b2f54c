import pytest

from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Cancelled, silent
from linviz.learn.evaluate.sweep import Grid, default_grid, sweep
from linviz.learn.runs.defaults import make_plan
from linviz.learn.runs.settings import Settings
from tests.learn.builders import blurred, problem_of, trained


def cells_of(problem, grid):
    cells = []
    sweep(problem, grid, cells.append, silent)
    assert len(cells) == len(grid.rates) * len(grid.regs)
    return {(cell.row, cell.column): cell for cell in cells}


def test_the_default_grid_shows_shrinking_weights_and_divergence(problem, loss):
    grid = default_grid(problem, Settings(loss, lr=5, reg=5, steps=30))
    plan = make_plan(problem, Settings(loss))
    assert (grid.rates[2], grid.regs[2]) == (plan.lr, plan.reg)
    cells = cells_of(problem, grid)
    sizes = [(cells[2, column].templates ** 2).sum() for column in range(5)]
    assert sizes == sorted(sizes, reverse=True)
    assert not any(cells[2, column].diverged for column in range(5))
    assert cells[4, 4].diverged


def test_a_cell_is_the_run_that_its_settings_give(loss):
    problem = problem_of(*blurred(1_500, (3, 3, 1)), val=100, test=0)
    grid, rows = Grid(Settings(loss, steps=15), (0.001, 0.05), (0, 0.1)), problem.split.train
    for place, cell in cells_of(problem, grid).items():
        run = trained(problem, grid.settings(*place))
        model = run.history.latest.model
        assert cell.templates.tolist() == model.W.tolist()
        assert cell.validation_accuracy == run.validation_accuracy
        right = run.scores(model, problem, rows).argmax(axis=1) == problem.labels[rows]
        assert cell.train_accuracy == right.mean()


def test_cancelling_stops_in_the_middle_of_a_run(problem):
    calls, cells = [], []

    def cancel(fraction, text):
        calls.append(text)
        if len(calls) > 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep(problem, Grid(Settings(steps=10_000), (0.01, 0.02), (0, 0.1)), cells.append, cancel)
    assert (calls[0], cells) == ("Run 1 of 4", [])


def test_a_sweep_needs_a_validation_split():
    with pytest.raises(LinvizError, match="validation split is empty"):
        cells_of(problem_of(*blurred(30), val=0), Grid(Settings(), (0.1,), (0,)))
