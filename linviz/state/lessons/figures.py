"""The figures that answer the tour's questions, by the code that the panes use."""

from collections.abc import Callable

import numpy as np

from linviz.learn import knn
from linviz.learn.base.work import Report
from linviz.learn.data.changes import Changes
from linviz.learn.data.problem import Problem, make_problem
from linviz.learn.evaluate import explain
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.sweep import Cell, default_grid, train_cell
from linviz.learn.evaluate.validation import (
    SEARCHED_KS,
    best_choice,
    training_curve,
    validation_curve,
)
from linviz.learn.losses import Svm
from linviz.learn.plane import classifier as plane
from linviz.learn.plane.points import lift, make_points
from linviz.learn.registry.choices import METRICS
from linviz.learn.runs.defaults import make_plan
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import train

Figures = dict[str, object]
_K = 7


def example_image(problem: Problem) -> int:
    """Of the first few validation images, one whose neighbours disagree."""
    for index in problem.split.validation[:50].tolist():
        if 2 < _agreeing(problem, index, _K) < _K:
            break
    return index


def _agreeing(problem: Problem, index: int, k: int) -> int:
    found = problem.nearest(problem.vectors[index], k, "l1")
    return int((problem.labels[found.indices] == problem.labels[index]).sum())


def _numbers(problem: Problem, report: Report) -> Figures:
    image = problem.dataset.images[example_image(problem)]
    height, width, _ = image.shape
    return {
        "height": height,
        "width": width,
        "count": image.size,
        "corner": image[0, 0, 0],
        "most": image.max(),
    }


def _neighbours(problem: Problem, report: Report) -> Figures:
    index = example_image(problem)
    name = problem.classes[problem.labels[index]]
    return {
        "name": name,
        "few": _agreeing(problem, index, _K),
        "many": _agreeing(problem, index, 100),
    }


def _gap(problem: Problem, report: Report) -> Figures:
    index = example_image(problem)
    for shift in range(1, 9):
        vector = Changes(shift=shift).apply(problem.dataset.images[index]).ravel()
        own = int(knn.distances(problem.vectors[index], vector, "l1"))
        other = int(problem.nearest(vector, 1, "l1").distances[0])
        if own > other:
            break
    return {"shift": shift, "own": own, "other": other}


def _choose_k(problem: Problem, report: Report) -> Figures:
    curves = [validation_curve(problem, metric, SEARCHED_KS, report) for metric in METRICS]
    best, at = best_choice(curves)
    return {
        "own": training_curve(problem, best.metric, [1], report).mean[0],
        "first": best.mean[0],
        "metric": METRICS[best.metric],
        "k": best.ks[at],
        "best": best.mean[at],
    }


def _default_score(problem: Problem, report: Report) -> Score:
    plan = make_plan(problem, Settings())
    for last in train(problem, Settings(), plan):
        report(last.step / plan.steps, "")
    assert last.evaluation is not None
    total = len(problem.split.validation)
    return Score(round(last.evaluation.validation_accuracy * total), total)


def _templates(problem: Problem, report: Report) -> Figures:
    size = problem.vectors.shape[1] + 1
    stored = {"linear": len(problem.classes) * size, "knn": len(problem.split.train) * size}
    return {"accuracy": _default_score(problem, report).accuracy, **stored}


def _losses(problem: Problem, report: Report) -> Figures:
    scores = np.array(explain.LECTURE_SCORES[1])
    before, after = (
        explain.both_losses(scores, 1, 1),
        explain.both_losses(scores + np.array([0, 2, 0]), 1, 1),
    )
    return {"before": before, "after": after}


def _penalty(problem: Problem, report: Report) -> Figures:
    grid = default_grid(problem, Settings())
    cells: list[Cell] = [train_cell(problem, grid, 2, at, lambda: report(0, "")) for at in (0, 4)]
    return {"low": grid.regs[0], "high": grid.regs[4], "loose": cells[0], "tight": cells[1]}


def _ring(problem: Problem, report: Report) -> Figures:
    points, labels = make_points("ring", 2, 0)
    found: Figures = {"count": len(points)}
    for terms in ("plain", "polar"):
        x, model = lift(points, terms), plane.first_model(2, terms, 0)
        model = plane.descend(model, x, labels, "svm", 0.001, 1_000)
        found[terms] = plane.score_points(model, x, labels, Svm(), 0.001).wrong.sum()
    return found


def _features(problem: Problem, report: Report) -> Figures:
    patches = make_problem(problem.dataset, problem.split.settings, "patches", report)
    return {
        name: _default_score(p, report).accuracy
        for name, p in (("pixels", problem), ("patches", patches))
    }


def _test(problem: Problem, report: Report) -> Figures:
    """From the validation images alone: the tour takes no look of its own."""
    score = _default_score(problem, report)
    return {"accuracy": score.accuracy, "low": score.interval[0], "high": score.interval[1]}


FIGURES: dict[str, Callable[[Problem, Report], Figures]] = {
    compute.__name__[1:]: compute
    for compute in (
        _numbers,
        _neighbours,
        _gap,
        _choose_k,
        _templates,
        _losses,
        _penalty,
        _ring,
        _features,
        _test,
    )
}
