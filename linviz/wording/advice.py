"""What to try when a run does far better on its training images than on others."""

import math

from linviz.learn.data.problem import Problem
from linviz.learn.features.pretrained import Pretrained, QuickPretrained
from linviz.learn.runs.run import Run

_LEAST_GAP = 0.15
_STANDARD_ERRORS = 2
_BETTER_FEATURES = {Pretrained.name: "", QuickPretrained.name: f"{Pretrained.detail} pixels"}


def overfitting_advice(problem: Problem, run: Run) -> str:
    """Empty unless the run has finished with a gap that is wide, and too wide for chance."""
    found = run.history.latest.evaluation if run.history.latest else None
    count = len(problem.split.validation)
    if found is None or not count or run.outcome != "finished" or run.predates_data:
        return ""
    train, held = found.train_accuracy, found.validation_accuracy
    if not train - held >= max(_LEAST_GAP, _STANDARD_ERRORS * math.sqrt(held * (1 - held) / count)):
        return ""
    remedies = [
        _BETTER_FEATURES.get(run.representation.name, "Pretrained features"),
        "more images",
        "a larger λ",
    ]
    *first, last = filter(None, remedies)
    return (
        f"Train {train:.0%}, validation {held:.0%}: it memorizes its images (overfits). "
        f"Try {', '.join(first)} or {last}."
    )
