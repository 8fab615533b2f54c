"""Maps, kept on the disk by the vectors that they show."""

import hashlib
from collections.abc import Callable

import numpy as np

from linviz.files import cache
from linviz.learn.base.arrays import Ints, pieces
from linviz.learn.base.work import Report
from linviz.learn.data.problem import Problem
from linviz.learn.survey.maps import Map, make_map

_MAPS_KEPT = 20
_LAYOUT_VERSION = 1


def cached_map(
    problem: Problem,
    rows: Ints,
    metric: str,
    report: Report,
    show: Callable[[Map], None] = lambda _: None,
) -> Map:
    facts = _LAYOUT_VERSION, len(rows), metric, problem.split.settings.seed
    content = hashlib.sha256(repr(facts).encode())
    for part in pieces(len(rows), problem.vectors.shape[1]):
        content.update(problem.vectors[rows[part]].tobytes())
    key = content.hexdigest()[:32]
    if kept := cache.load("maps", key):
        return Map(rows, kept["points"], kept["neighbours"], *kept["figures"].tolist())
    made = make_map(problem, rows, metric, report, show)
    assert made.neighbours is not None
    figures = np.array([made.kept, made.graph_seconds])
    arrays = {"points": made.points, "neighbours": made.neighbours, "figures": figures}
    cache.store("maps", key, arrays, _MAPS_KEPT)
    return made
