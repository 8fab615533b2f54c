"""What linviz says about a run."""

from dataclasses import replace

from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.explain import loss_at_equal_scores
from linviz.learn.runs.defaults import make_plan, round_figure
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings


def divergence_advice(problem: Problem, run: Run) -> str:
    """Why a run blew up, and what to change."""
    settings, plan = run.settings, run.plan
    if run.code:
        return (
            f"Diverged at step {run.history.timeline[-1].step:,}, with {run.code}. If linviz's own "
            "run with the same settings does not, see what the review under My code says."
        )
    safe = make_plan(problem, replace(settings, lr=None)).lr
    if plan.lr * plan.reg > 1 + settings.momentum:
        cause = (
            f"learning rate × λ is {plan.lr * plan.reg:.3g}, so the penalty's own step "
            "overshoots zero and W grows each time. Lower λ, or lower"
        )
    else:
        cause = "each step overshoots, so the loss grows instead of falling. Lower"
    return (
        f"Diverged at step {run.history.timeline[-1].step:,}: {cause} the learning rate from "
        f"{plan.lr:g} to about {round_figure(min(safe, plan.lr / 10)):g}."
    )


def expected_first_loss(settings: Settings, classes: int) -> tuple[float, str]:
    """The data loss when all scores are equal, and the formula that gives it."""
    value = loss_at_equal_scores(settings.loss_function, classes)
    formula = settings.loss_kind.at_equal_scores.format(classes=classes, delta=settings.delta)
    return value, formula or "L(0)"


def first_loss_check(settings: Settings, classes: int, first: float) -> str:
    """The lecture's sanity check, in words."""
    expected, formula = expected_first_loss(settings, classes)
    value = f"{formula} = {expected:.2f}"
    if abs(first - expected) <= 0.03 * expected + 0.005:
        return f"First data loss {first:.2f}, as expected for {classes} classes: {value}"
    return (
        f"First data loss {first:.2f}, not {value}: that value needs scores near zero, "
        "and these initial weights are too large for that"
    )
