"""The map and the audit, as the command line and the API give them."""

from typing import Any

from linviz.files.maps import cached_map
from linviz.headless import Loaded
from linviz.learn.base.errors import LinvizError, require_choice
from linviz.learn.base.work import Report, stage
from linviz.learn.survey.doubts import find_doubtful_labels
from linviz.learn.survey.duplicates import LIKELY, find_duplicates
from linviz.learn.survey.maps import Map


def training_map(data: Loaded, metric: str, report: Report) -> Map:
    return cached_map(data.problem, data.problem.split.train, metric, report)


def audit(data: Loaded, top: int, on: str, report: Report) -> dict[str, Any]:
    """On the test split it is a look. The test images' labels are never judged."""
    require_choice("The split to compare", on, ("validation", "test"))
    if not isinstance(top, int) or top < 1:
        raise LinvizError(f"The number to list must be a whole number, at least 1, not {top}.")
    problem, classes = data.problem, data.problem.classes
    pairs = find_duplicates(problem, on == "test", stage(report, 0, 0.5))[:top]
    data.scoreboard.looks += on == "test"
    doubts = find_doubtful_labels(problem, stage(report, 0.5, 1))[:top]
    return {
        "duplicates": [
            {
                "image": p.image,
                "other": p.other,
                "distance": p.distance,
                "likely": p.distance < LIKELY,
            }
            for p in pairs
        ],
        "doubtful": [
            {
                "image": doubt.image,
                "class": classes[problem.labels[doubt.image]],
                "suggested": classes[doubt.suggested],
                "support": doubt.support,
                "margin": doubt.margin,
            }
            for doubt in doubts
        ],
    }
