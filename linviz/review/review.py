"""Finding the assignment's functions in a file, and judging each."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linviz.files.safety import BadFileError, reading
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, silent
from linviz.review.child import Child, Function, Script
from linviz.review.failures import CodeError
from linviz.review.knn import judge_distances
from linviz.review.layers import LAYER_FUNCTIONS, judge_layer
from linviz.review.losses.judge import judge_loss, loss_named
from linviz.review.losses.twins import compare_twins
from linviz.review.verdicts import FunctionReview
from linviz.review.votes import judge_labels

LARGEST_FILE = 1 << 20
_ASSIGNED = re.compile(
    r"(softmax|svm)_loss(_naive|_vectorized)?"
    r"|compute_distances_(two_loops|one_loop|no_loops)|predict_labels"
    r"|(affine|relu)_(forward|backward)"
)
_JUDGES: dict[str, Callable[[Child, FunctionReview], None]] = {
    "loss": judge_loss,
    "distances": judge_distances,
    "labels": judge_labels,
    "layer": judge_layer,
}


@dataclass(frozen=True, eq=False)
class Review:
    script: Script
    functions: list[FunctionReview]
    printed: str
    """The beginning of what the code printed."""


def read_script(path: Path, python: str | None = None) -> Script:
    """Reads the file, and runs nothing."""
    with reading(path):
        if path.suffix.lower() != ".py":
            hint = ". Choose the .py file that it imports" * (path.suffix.lower() == ".ipynb")
            raise BadFileError(f"it is not a Python file{hint}")
        if path.stat().st_size > LARGEST_FILE or not path.is_file():
            raise BadFileError(f"it is not a file of at most {LARGEST_FILE >> 20} MiB")
        source = path.read_bytes()
    if python:
        found = shutil.which(os.path.expanduser(python))
        if found is None:
            raise LinvizError(f"There is no Python at {python}.")
        python = os.path.abspath(found)
    return Script(path.absolute(), source, python)


def review_file(script: Script, report: Report = silent) -> Review:
    """Runs the file, with the user's rights."""
    with Child(script, report) as child:
        try:
            reviews = _to_review(child.load())
        except CodeError as error:
            return Review(script, _unloadable(script, error), child.printed)
        if not reviews:
            raise LinvizError(
                f"{script.path.name} has none of the functions that linviz reviews: a softmax or "
                "SVM loss such as softmax_loss_naive(W, X, y, reg) or svm_loss(x, y), "
                "a layer such as affine_forward(x, w, b), or the class KNearestNeighbor."
            )
        for done, review in enumerate(reviews):
            report(done / len(reviews), f"Reviewing {review.name}")
            try:
                _JUDGES[review.topic](child, review)
            except CodeError as error:
                review.add_failure(error)
        compare_twins(child, reviews)
        return Review(script, _without_helpers(reviews), child.printed)


def as_fields(review: Review) -> dict[str, Any]:
    """As `linviz review --json` prints it."""
    functions = [
        {
            "name": function.name,
            "verdict": function.verdict,
            "findings": [{"kind": f.kind, "text": f.text} for f in function.findings],
        }
        for function in review.functions
    ]
    return {"functions": functions}


def _to_review(functions: list[Function]) -> list[FunctionReview]:
    """Beside KNearestNeighbor, another class is a base or a variant with its own purpose."""
    if any(function.owner == "KNearestNeighbor" for function in functions):
        functions = [f for f in functions if f.owner in ("", "KNearestNeighbor")]
    return [FunctionReview(f, topic) for f in functions if (topic := _topic(f))]


def _without_helpers(reviews: list[FunctionReview]) -> list[FunctionReview]:
    """Beside the assignment's functions, one with a similar name may be meant to do something else.

    It stays only if it is right, or is named as a further version and behaves as one.
    """
    assigned = {review.topic for review in reviews if _ASSIGNED.fullmatch(review.name)}

    def belongs(review: FunctionReview) -> bool:
        if review.topic not in assigned or _ASSIGNED.fullmatch(review.name):
            return True
        if review.verdict in ("right", "unstable"):
            return True
        if not review.name.startswith(("softmax_loss", "svm_loss")):
            return False
        if review.verdict == "error":
            return review.function.least == 4
        has_gradient = all(finding.verdict != "unfinished" for finding in review.findings)
        return review.convention is not None and has_gradient

    return list(filter(belongs, reviews))


def _topic(function: Function) -> str:
    name = function.name.lower()
    if name.startswith("_"):
        return ""
    if function.owner:
        is_distances = name.startswith("compute_distances")
        return "distances" if is_distances else "labels" if name == "predict_labels" else ""
    if function.name in LAYER_FUNCTIONS:
        return "layer"
    takes = function.least <= 4 <= function.most or function.least <= 2 <= function.most
    return "loss" if takes and loss_named(name) else ""


def _unloadable(script: Script, error: CodeError) -> list[FunctionReview]:
    """The error, under the name of each function that would have been reviewed."""
    names = dict.fromkeys(re.findall(r"def\s+(\w+)", script.source.decode(errors="replace")))
    guesses = (Function(name, owner, 2, 4) for name in names for owner in ("", "a class"))
    reviews = [FunctionReview(f, topic) for f in guesses if (topic := _topic(f))]
    reviews = [r for r in reviews if _ASSIGNED.fullmatch(r.name)] or reviews
    reviews = reviews or [FunctionReview(Function(script.path.name), "loss")]
    for review in reviews:
        review.add(error.kind, str(error), "error")
    return reviews
