"""Sets of settings that can be chosen at once."""

from dataclasses import replace

from linviz.learn.data.problem import Problem
from linviz.learn.runs.defaults import make_plan, round_figure
from linviz.learn.runs.settings import Settings


def smooth_recipe(problem: Problem, loss: str) -> Settings:
    """Ten times the default λ. On CIFAR-10 that shows the horse with two heads."""
    defaults = Settings(loss=loss)
    return replace(defaults, reg=round_figure(10 * make_plan(problem, defaults).reg))
