"""Known mistakes in the data term. Each computes what code with that mistake would return."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.losses import Softmax, Svm, probabilities, true_class


@dataclass(frozen=True)
class Mistake:
    kind: str
    hint: str
    compute: Callable[[Floats, Ints], ArrayLike]
    """From the scores and the labels to each image's loss, or to its gradient by the scores."""


def _one_hot(s: Floats, y: Ints) -> Floats:
    return np.eye(s.shape[1])[y]


def _true(s: Floats, y: Ints) -> Floats:
    return s[true_class(y)]


def _log_sum(s: Floats) -> Floats:
    return np.log(np.exp(s).sum(axis=1))


def _by_column(s: Floats) -> Floats:
    return probabilities(s.T).T


def _over_all(s: Floats) -> Floats:
    shifted = np.exp(s - s.max())
    return shifted / shifted.sum()


def _over_all_by_row(s: Floats) -> Floats:
    shifted = np.exp(s - s.max(axis=1, keepdims=True))
    return shifted / shifted.sum()


def _by_column_after_row_shift(s: Floats) -> Floats:
    return _by_column(s - s.max(axis=1, keepdims=True))


def _after_column_shift(s: Floats) -> Floats:
    return probabilities(s - s.max(axis=0))


def _last_in_each_column(terms: Floats) -> Floats:
    """What is left when each term replaces the ones before it."""
    later = np.cumsum(terms[::-1] != 0, axis=0)[::-1]
    return terms * (later == 1)


def _repeats_lost(gradient: Floats, y: Ints) -> Floats:
    """What `dW[:, y] -= …` leaves of the true classes' terms."""
    true = gradient * _one_hot(gradient, y)
    return gradient - true + true * _last_in_each_column(_one_hot(gradient, y))


def _gaps(s: Floats, y: Ints, delta: float = 1, sign: int = 1) -> Floats:
    """s_j − s_y + Δ, and 0 for the true class."""
    return (sign * (s - _true(s, y)[:, None]) + delta) * (1 - _one_hot(s, y))


def _inside(s: Floats, y: Ints) -> Floats:
    return (_gaps(s, y) > 0).astype(float)


def _balanced(wrong: Floats, y: Ints) -> Floats:
    """The true class gets minus the sum of the others."""
    return wrong - _one_hot(wrong, y) * wrong.sum(axis=1, keepdims=True)


def _normalized(kind: str, hint: str, p: Callable[[Floats], Floats]) -> tuple[Mistake, Mistake]:
    return (
        Mistake(kind, hint, lambda s, y: -np.log(_true(p(s), y))),
        Mistake(kind, hint, lambda s, y: p(s) - _one_hot(s, y)),
    )


def _hinge(kind: str, hint: str, delta: float, sign: int = 1) -> tuple[Mistake, Mistake]:
    return (
        Mistake(kind, hint, lambda s, y: np.maximum(0, _gaps(s, y, delta, sign)).sum(axis=1)),
        Mistake(kind, hint, lambda s, y: _balanced(1.0 * (_gaps(s, y, delta, sign) > 0), y)),
    )


def _with_epsilon(epsilon: float) -> Mistake:
    hint = f"You add {epsilon:g} inside the logarithm, which is enough to fail a gradient check."
    return Mistake("epsilon", hint, lambda s, y: -np.log(_true(probabilities(s), y) + epsilon))


_AXIS = "Your probabilities add up to 1 over the images, not over the classes. Check the axis."
_TOTAL = "Your probabilities add up to 1 over the whole matrix. Should each image have its own sum?"
_COLUMN = "You subtract each class's top score over the images. Check the axis of the maximum."
_IN_BOTH = {
    "softmax": [
        _normalized("wrong_axis", _AXIS, _by_column),
        _normalized("wrong_axis", _AXIS, _by_column_after_row_shift),
        _normalized("wrong_axis", _COLUMN, _after_column_shift),
        _normalized("wrong_axis", _TOTAL, _over_all),
        _normalized("wrong_axis", _TOTAL, _over_all_by_row),
    ],
    "svm": [
        _hinge("margin", "You use no margin. By how much should the true class lead?", 0),
        _hinge("margin", "You subtract the margin. Should it make the loss larger?", -1),
        *(_hinge("margin", f"Your margin is {d:g}, and should be 1.", d) for d in (0.5, 2, 10)),
        _hinge("margin_reversed", "You compare the scores the wrong way round.", 1, -1),
    ],
}

_NO_LOG = "You use the true class's probability itself. Where is the logarithm?"
LOSS_MISTAKES = {
    "softmax": [
        *(pair[0] for pair in _IN_BOTH["softmax"]),
        Mistake("no_log", _NO_LOG, lambda s, y: -_true(probabilities(s), y)),
        Mistake("no_log", _NO_LOG, lambda s, y: 1 - _true(probabilities(s), y)),
        *map(_with_epsilon, (1e-4, 1e-3, 1e-2)),
        Mistake(
            "half_shifted",
            "The top score is subtracted in the sum, but not from the true class's score.",
            lambda s, y: Softmax().values(s, y) - s.max(axis=1),
        ),
        Mistake(
            "half_shifted",
            "The top score is subtracted from the true class's score, but not in the sum.",
            lambda s, y: Softmax().values(s, y) + s.max(axis=1),
        ),
        Mistake(
            "all_classes",
            "You add up −log p over every class. Which one should count?",
            lambda s, y: -np.log(probabilities(s)).sum(axis=1),
        ),
        Mistake(
            "true_class_left_out",
            "The sum under your fraction leaves the true class out.",
            lambda s, y: _log_sum(s - 1e3 * _one_hot(s, y)) - _true(s, y),
        ),
    ],
    "svm": [
        *(pair[0] for pair in _IN_BOTH["svm"]),
        Mistake(
            "true_class_in_hinge",
            "Each image adds 1 too much. Is the true class counted among its own rivals?",
            lambda s, y: Svm().values(s, y) + 1,
        ),
        Mistake(
            "true_class_in_hinge",
            "Each image adds 1 too little. Is the true class's margin taken out twice?",
            lambda s, y: Svm().values(s, y) - 1,
        ),
        Mistake(
            "no_hinge",
            "Classes that are safely behind lower your loss. What should they add?",
            lambda s, y: _gaps(s, y).sum(axis=1),
        ),
        Mistake(
            "margins_counted",
            "You count the margins above 0. Were they turned into ones before they were summed?",
            lambda s, y: _inside(s, y).sum(axis=1),
        ),
        Mistake(
            "squared_hinge",
            "You square each margin. The assignment's hinge does not.",
            lambda s, y: (Svm().margins(s, y) ** 2).sum(axis=1),
        ),
        Mistake(
            "worst_class_only",
            "Only each image's largest margin counts in your loss. How many should?",
            lambda s, y: Svm().margins(s, y).max(axis=1),
        ),
    ],
}

_NO_TRUE = "It lacks the true class's own term. Which way should that class's score be pushed?"
_NO_WRONG = "It lacks the wrong classes' terms. Their scores affect the loss too."
_ONCE = "The true class is pushed once an image. How many margins does its score appear in?"
_TRUE_SIGN = "The true class's term has the wrong sign."
_REPEATS = "Of the images that share a label, only the last pushes it. Is an index repeated?"
GRADIENT_MISTAKES = {
    "softmax": [
        *(pair[1] for pair in _IN_BOTH["softmax"]),
        Mistake("no_true_class_term", _NO_TRUE, lambda s, y: probabilities(s)),
        Mistake(
            "no_true_class_term", _NO_TRUE, lambda s, y: probabilities(s) * (1 - _one_hot(s, y))
        ),
        Mistake(
            "no_wrong_class_terms", _NO_WRONG, lambda s, y: (probabilities(s) - 1) * _one_hot(s, y)
        ),
        Mistake("no_wrong_class_terms", _NO_WRONG, lambda s, y: -_one_hot(s, y)),
        Mistake("true_class_sign", _TRUE_SIGN, lambda s, y: probabilities(s) + _one_hot(s, y)),
        Mistake(
            "true_class_term",
            "The true class's term leaves out that class's own probability.",
            lambda s, y: probabilities(s) * (1 - _one_hot(s, y)) - _one_hot(s, y),
        ),
        Mistake(
            "all_classes",
            "Every class is treated as if it were the true one.",
            lambda s, y: probabilities(s) - 1,
        ),
        Mistake(
            "repeated_index",
            _REPEATS,
            lambda s, y: probabilities(s) - _last_in_each_column(_one_hot(s, y)),
        ),
        Mistake(
            "not_normalized",
            "It uses the exponentials where the probabilities belong.",
            lambda s, y: np.exp(s - s.max(axis=1, keepdims=True)) - _one_hot(s, y),
        ),
    ],
    "svm": [
        *(pair[1] for pair in _IN_BOTH["svm"]),
        Mistake("no_true_class_term", _NO_TRUE, _inside),
        Mistake("no_true_class_term", _NO_TRUE, lambda s, y: _inside(s, y) + _one_hot(s, y)),
        Mistake(
            "no_wrong_class_terms", _NO_WRONG, lambda s, y: Svm().gradient(s, y) - _inside(s, y)
        ),
        Mistake("true_class_count", _ONCE, lambda s, y: _inside(s, y) - _one_hot(s, y)),
        Mistake(
            "true_class_count",
            _ONCE,
            lambda s, y: _inside(s, y) - _one_hot(s, y) * _inside(s, y).max(axis=1, keepdims=True),
        ),
        *(
            Mistake(
                "true_class_in_hinge",
                "The true class's count is off by one. Is it counted among its own rivals?",
                lambda s, y, off=off: Svm().gradient(s, y) + off * _one_hot(s, y),  # type: ignore[misc]
            )
            for off in (1, -1)
        ),
        Mistake("true_class_sign", _TRUE_SIGN, lambda s, y: np.abs(Svm().gradient(s, y))),
        Mistake(
            "no_hinge",
            "Classes that are safely behind are pushed too. Does their score affect the loss?",
            lambda s, y: _balanced(1 - _one_hot(s, y), y),
        ),
        Mistake("repeated_index", _REPEATS, lambda s, y: _repeats_lost(Svm().gradient(s, y), y)),
        Mistake(
            "overwritten",
            "Each class keeps only its last term. Is there = where the terms should add up?",
            lambda s, y: _last_in_each_column(Svm().gradient(s, y)),
        ),
        Mistake(
            "margin_as_gradient",
            "It grows with the size of each margin. How steep is the hinge?",
            lambda s, y: _balanced(Svm().margins(s, y), y),
        ),
    ],
}


def only_one_image(right: Callable[[Floats, Ints], Floats]) -> list[Mistake]:
    """Mistakes in the loop over the images, which either loss or gradient can have."""

    def keeping(rows: slice) -> Callable[[Floats, Ints], Floats]:
        def compute(s: Floats, y: Ints) -> Floats:
            values, kept = right(s, y), np.zeros_like(right(s, y))
            kept[rows] = values[rows]
            return kept

        return compute

    hints = {
        "Only the last image counts. Is the sum overwritten in the loop?": slice(-1, None),
        "Only the first image counts. Does the loop end too early?": slice(1),
        "The last image is left out. Check the loop's range.": slice(-1),
        "The first image is left out. Check the loop's range.": slice(1, None),
    }
    return [Mistake("images_left_out", hint, keeping(rows)) for hint, rows in hints.items()]
