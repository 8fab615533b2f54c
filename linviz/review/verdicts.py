"""What a review says about each function."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from linviz.review.child import Function
from linviz.review.failures import CodeError

VERDICTS = ("right", "unstable", "unfinished", "wrong", "error")
"""From the best to the worst."""

TOLERANCE = 3e-4
"""Wide enough for float32, and for a small constant inside a logarithm."""

_FROM_NEWER_LIBRARIES = (
    "setting an array element with a sequence",
    "only 0-dimensional arrays",
    "invalid index to scalar variable",
    "removed in the NumPy",
    "module 'numpy' has no attribute",
)
"""Errors that code can raise here although it runs with an older NumPy or SciPy."""
_TRY_YOUR_PYTHON = (
    "\nIf it runs for you, your NumPy or SciPy may be older than the one used here. "
    "Choose the Python that you use for the assignment."
)


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    verdict: str = "wrong"
    """What it means for the function. A mere remark has `right`."""


@dataclass(frozen=True)
class Convention:
    """How a loss function wants its arguments, and which penalty it adds."""

    loss: str
    """`softmax` or `svm`."""
    takes_weights: bool = True
    """Whether it is `(W, X, y, reg)`, and not `(scores, y)`."""
    classes_first: bool = False
    """Whether W is C × D, and not D × C."""
    images_last: bool = False
    """Whether X is D × N, or the scores C × N."""
    penalty: float = 1.0
    """The c of c·λ·ΣW² in its loss, or 0 if its penalty is something else."""


@dataclass(eq=False)
class FunctionReview:
    function: Function
    topic: str
    """`loss`, `distances`, `labels` or `layer`."""
    findings: list[Finding] = field(default_factory=list)
    summary: str = ""
    """What was checked. It is true only if the verdict is `right`."""
    convention: Convention | None = None
    """For a loss function that returns a loss and a gradient."""

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def verdict(self) -> str:
        return max((f.verdict for f in self.findings), key=VERDICTS.index, default="right")

    def add(self, kind: str, text: str, verdict: str = "wrong") -> None:
        if all(finding.text != text for finding in self.findings):
            self.findings.append(Finding(kind, text, verdict))

    def add_failure(self, error: CodeError) -> None:
        if error.exception == "NotImplementedError":
            self.add("unfinished", "It has not been written yet.", "unfinished")
        else:
            may_be_age = any(words in str(error) for words in _FROM_NEWER_LIBRARIES)
            self.add(error.kind, str(error) + _TRY_YOUR_PYTHON * may_be_age, "error")


def close(found: ArrayLike, expected: ArrayLike, tolerance: float = TOLERANCE) -> bool:
    """Whether the largest difference is small beside the largest expected value."""
    found, expected = np.asarray(found), np.asarray(expected)
    if found.shape != expected.shape:
        return False
    with np.errstate(all="ignore"):
        return bool(np.abs(found - expected).max() <= tolerance * np.abs(expected).max() + 1e-9)


def shape_text(array: object) -> str:
    """A returned value, as a message names it."""
    if isinstance(array, np.ndarray):
        return "×".join(map(str, array.shape)) + " numbers" if array.ndim else "a single number"
    return "None" if array is None else "two values" if isinstance(array, list) else f"a {array}"
