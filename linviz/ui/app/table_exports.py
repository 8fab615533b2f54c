"""Which table each menu item saves as CSV, or why there is none yet."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from linviz.files import exports, tables
from linviz.files.tables import Table, from_columns
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.plane.options import CLASS_NAMES
from linviz.learn.plane.points import TERMS
from linviz.state.session import Session

Write = Callable[[Path, Report], None]
Export = tuple[str, str, Callable[[Session], Write]]
"""The menu's words, the file's name, and what takes a copy of the numbers for writing."""
T = TypeVar("T")


def _needed(value: T | None, advice: str) -> T:
    if not value:
        raise LinvizError(f"There is no such table yet. {advice}")
    return value


def _k(session: Session) -> Table:
    curves = _needed(session.searches.curves, "Press Search under Validate > Split and k.")
    return tables.k_curves(curves, session.searches.training_curves)


def _sweep(session: Session) -> Table:
    grid = _needed(session.searches.grid, "Press Sweep under Validate > Sweep.")
    return tables.sweep(grid, dict(session.searches.cells))


def _confusion(session: Session) -> Table:
    advice = "Open Validate > Confusion, and train a model or choose kNN."
    found = _needed(session.confusion.current, advice)
    _needed(len(found.rows), "The validation split is empty.")
    return tables.confusion(found, _needed(session.data.problem, advice).classes)


def _split(session: Session) -> Table:
    problem = _needed(session.data.problem, "It needs the experiment's images.")
    return tables.split(problem, with_test=not session.scoreboard.sealed)


def _scoreboard(session: Session) -> Table:
    rows = _needed(session.results.rows, "Press Train, or add kNN under Validate > Scoreboard.")
    return tables.scoreboard((session.results.title(result), result) for result in rows)


def _runs(session: Session) -> Table:
    return tables.runs(_needed(session.training.runs, "Press Train.").values())


def _run_curves(session: Session) -> Table:
    return tables.run_curves(_needed(session.training.runs, "Press Train.").values())


def _lecture(session: Session) -> Table:
    advice = "Press Reproduce the lecture under Validate > Scoreboard."
    return tables.lecture(_needed(list(session.searches.figures), advice))


def _scores(session: Session) -> Table:
    example = _needed(session.explain.example, "Select an image.")
    losses, places = example.losses, range(len(example.classes))
    layer, unknown = example.image.last_layer if example.image else None, [None] * len(places)
    return from_columns(
        {
            "class": example.classes,
            "is_y": [int(at == example.label) for at in places],
            "is_predicted": [int(at == example.predicted) for at in places],
            "sum": layer.sums if layer else unknown,
            "bias": layer.biases if layer else unknown,
            "score": example.scores,
            "svm_margin": losses.margins,
            "probability": losses.probabilities,
            f"{example.loss_name}_gradient": example.gradient,
        }
    )


def _units(session: Session) -> Table:
    units = _needed(session.explain.units, "It needs a network, and one of its images.")
    layer, name = units.layer, units.example.classes[units.towards]
    return from_columns(
        {
            "unit": range(len(layer.h)),
            "bias": layer.model.b1,
            "z": layer.z,
            "h": layer.h,
            "gradient_h": units.d_h,
            "gradient_z": units.d_z,
            f"weight to {name}": layer.model.W2[units.towards],
            f"adds to {name}": layer.shares(units.towards),
        }
    )


def _plane_points(session: Session) -> Table:
    plane = session.plane
    names, (x, y) = [CLASS_NAMES[label] for label in plane.labels], plane.points.T
    columns = {"point": range(len(names)), "point_class": names, "x": x, "y": y}
    if plane.options.trains:
        found = plane.scored
        columns |= {f"score {CLASS_NAMES[at]}": own for at, own in enumerate(found.scores.T)}
        columns |= {"loss": found.losses, "correct": (~found.wrong).astype(int)}
    elif plane.probe is not None:
        nearest = dict(zip(*(own.tolist() for own in plane.neighbours()[:2]), strict=True))
        columns["neighbour_distance"] = [nearest.get(at) for at in range(len(names))]
    return from_columns(columns)


def _plane_weights(session: Session) -> Table:
    plane = session.plane
    _needed(plane.options.trains, "kNN has no weights.")
    terms, classes = TERMS[plane.options.terms], CLASS_NAMES[: plane.options.classes]
    header = ["weights_of", "bias", *(f"weight on {term}" for term in terms)]
    if plane.options.method == "linear":
        rows = zip(classes, plane.table, strict=True)
        return [header, *((f"class {name}", own[-1], *own[:-1]) for name, own in rows)]
    net = plane.network
    units = [f"unit {at}" for at in range(len(net.W1))]
    return [
        header + [f"weight on {unit}" for unit in units],
        *((unit, net.b1[at], *net.W1[at], *[None] * len(units)) for at, unit in enumerate(units)),
        *(
            (f"class {name}", net.b2[at], *[None] * len(terms), *net.W2[at])
            for at, name in enumerate(classes)
        ),
    ]


def _plane_loss(session: Session) -> Table:
    plane = session.plane
    curve = plane.descent.curve if plane.options.trains else []
    return [("step", "loss_with_penalty"), *_needed(curve, "Press Train.")]


def _review(session: Session) -> Table:
    review = session.my_code.review
    rows = (
        (own.name, own.verdict, " ".join(finding.text for finding in own.findings))
        for own in _needed(review.functions if review else None, "Choose a file first.")
    )
    return [("function", "verdict", "findings"), *rows]


def _export(words: str, name: str, make: Callable[[Session], Table]) -> Export:
    def prepare(session: Session) -> Write:
        table = make(session)
        return lambda path, _: exports.write_table(path, table)

    return f"{words} as CSV…", f"{name}.csv", prepare


VALIDATE_TABLES = {
    "k": _export("Cross-Validation of &k", "accuracy-against-k", _k),
    "sweep": _export("&Sweep", "sweep", _sweep),
    "runs": _export("Runs", "runs", _runs),
    "confusion": _export("Confusion &Matrix", "confusion", _confusion),
    "scoreboard": _export("Score&board", "scoreboard", _scoreboard),
}
PANE_TABLES = {
    "split": _export("Split by Class", "split", _split),
    "run_curves": _export("All Runs' Curves", "run-curves", _run_curves),
    "lecture": _export("The Lecture's Figures", "lecture", _lecture),
    "scores": _export("Scores and Losses", "scores", _scores),
    "units": _export("Hidden Layer", "hidden-layer", _units),
    "plane_points": _export("Points", "plane-points", _plane_points),
    "plane_weights": _export("W and b", "plane-weights", _plane_weights),
    "plane_loss": _export("Loss Curve", "plane-loss", _plane_loss),
    "review": _export("Review", "review", _review),
}
"""These are offered only for the pane that shows them."""
