"""Judging the class KNearestNeighbor: its L2 distances, and its vote."""

from collections.abc import Callable

import numpy as np

from linviz.learn import knn
from linviz.learn.base.arrays import Array, Floats, Ints
from linviz.learn.fast.votes import count_votes, is_tied
from linviz.review.child import Child, Reply
from linviz.review.failures import CodeError, StoppedError
from linviz.review.verdicts import FunctionReview, close, shape_text

_Distances = Callable[[Floats, Floats], Floats]
_Vote = Callable[[Ints, Ints, int], float]
"""From the training images' positions, nearest first, their labels and k, to a prediction."""


def right_distances(test: Array, train: Array) -> Floats:
    """Test × train, between images of whole numbers."""
    return np.stack([knn.distances(train, x.astype(np.int32), "l2") for x in test])


def _gaps(test: Floats, train: Floats) -> Floats:
    return test[:, None] - train


def _expanded(first: float, cross: float, last: float) -> _Distances:
    def distances(test: Floats, train: Floats) -> Floats:
        squares = first * (test**2).sum(axis=1)[:, None] + last * (train**2).sum(axis=1)
        return np.sqrt(squares + cross * test @ train.T)

    return distances


_WRAP = "The pixels are uint8 here, in which 3 − 5 is 254 and 16² is 0. Widen them first."
_CROSS = "Expand (a − b)² by hand, and check the term with both a and b."
_DISTANCE_MISTAKES: list[tuple[str, str, _Distances]] = [
    (
        "no_square_root",
        "They are squared. Is a root missing?",
        lambda a, b: right_distances(a, b) ** 2,
    ),
    ("two_square_roots", "The root is taken twice.", lambda a, b: right_distances(a, b) ** 0.5),
    (
        "l1",
        "They are L1, not L2. Is the root inside the sum?",
        lambda a, b: abs(_gaps(a, b)).sum(2),
    ),
    ("no_square", "The differences are not squared.", lambda a, b: abs(_gaps(a, b)).sum(2) ** 0.5),
    (
        "sum_first",
        "The differences are summed, then squared.",
        lambda a, b: abs(_gaps(a, b).sum(2)),
    ),
    ("averaged", "The squares are averaged.", lambda a, b: (_gaps(a, b) ** 2).mean(2) ** 0.5),
    ("cross_term", _CROSS, _expanded(1, 2, 1)),
    ("cross_term", _CROSS, _expanded(1, -1, 1)),
    ("cross_term", _CROSS, _expanded(1, 0, 1)),
    ("uint8", _WRAP, lambda a, b: (_gaps(a, b) ** 2 % 256).sum(2) ** 0.5),
    ("uint8", _WRAP, lambda a, b: ((_gaps(a, b) % 256) ** 2).sum(2) ** 0.5),
    ("uint8", _WRAP, lambda a, b: ((-_gaps(a, b) % 256) ** 2).sum(2) ** 0.5),
    ("rounded", "They are cut to whole numbers.", lambda a, b: np.floor(right_distances(a, b))),
]


def _usable(review: FunctionReview, reply: Reply, names: tuple[str, ...]) -> Floats | None:
    """The returned array, unless the function is unfinished or returns something else."""
    if reply.changed:
        changed = " and ".join(names[at] for at in reply.changed)
        review.add("changed_inputs", f"It changes the {changed}, which the caller still needs.")
    result = reply.result
    if result is None or (isinstance(result, np.ndarray) and not result.any()):
        words = "nothing" if result is None else "zeros, as the starter does"
        review.add("unfinished", f"It returns {words}.", "unfinished")
        return None
    if not isinstance(result, np.ndarray):
        review.add("shape", f"It should return an array, and returns {shape_text(result)}.")
        return None
    return result


def judge_distances(child: Child, review: FunctionReview) -> None:
    random = np.random.RandomState(0)
    # The second trial has small values, where rounding shows, and more test than training images.
    for tests, trains, size, top in ((5, 9, 12, 256), (7, 4, 6, 12)):
        test, train = (random.randint(top, size=(n, size)).astype(float) for n in (tests, trains))
        trained_on = train, np.arange(trains) % 3
        reply = child.call(review.function, test, trained_on=trained_on)
        found = _usable(review, reply, ("test images", "training images", "training labels"))
        if found is None or not _distances_agree(review, found, test, train):
            return
    review.summary = "Its L2 distances agree with linviz's."
    quarters = child.call(review.function, test / 4 - 1, trained_on=(train / 4 - 1, trained_on[1]))
    if not (
        isinstance(quarters.result, np.ndarray)
        and close(4 * quarters.result, right_distances(test, train))
    ):
        text = "It is right for whole numbers, but not for fractions or negative values."
        review.add("whole_numbers_only", f"{text} Are the images converted to integers?")
    _remark_on_bytes(child, review)


def _distances_agree(review: FunctionReview, found: Floats, test: Floats, train: Floats) -> bool:
    right = right_distances(test, train)
    if found.shape != right.shape:
        transposed = found.T.shape == right.shape
        review.add(
            "transposed" if transposed else "shape",
            f"For {len(test)} test and {len(train)} training images it returns "
            f"{shape_text(found)}. There should be a row for each test image.",
        )
        if not transposed:
            return False
        found = found.T
    if close(found, right):
        return review.verdict == "right"
    errors = np.nan_to_num(np.abs(found - right), nan=np.inf)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    figures = f"one is {found[worst]:.6g} where {right[worst]:.6g} is right"
    for kind, hint, compute in _DISTANCE_MISTAKES:
        if close(found, compute(test, train)):
            review.add(kind, f"Your distances differ: {figures}. {hint}")
            return False
    count = int((errors > 1e-3 * right.max()).sum())
    review.add("distances", f"{count} of your {right.size} distances differ: {figures}.")
    return False


def _remark_on_bytes(child: Child, review: FunctionReview) -> None:
    """The assignment passes floats, so code that needs them is right. It is still worth knowing."""
    test, train = np.random.RandomState(1).randint(256, size=(2, 4, 12)).astype(np.uint8)
    try:
        found = child.call(review.function, test, trained_on=(train, np.arange(4))).result
    except StoppedError:
        raise
    except CodeError:
        return
    right = right_distances(test, train)
    if isinstance(found, np.ndarray) and found.shape == right.shape and not close(found, right):
        review.add(
            "uint8",
            "It is right on floats, which the assignment passes. On raw uint8 pixels "
            f"it wraps around, and gives {found[0, 0]:.5g} for a distance of {right[0, 0]:.5g}.",
            "right",
        )


def _majority(labels: Ints) -> int:
    return int(np.bincount(labels).argmax())


_VOTE_MISTAKES: list[tuple[str, str, _Vote]] = [
    ("farthest", "The farthest images vote.", lambda order, y, k: _majority(y[order[::-1][:k]])),
    ("k_ignored", "Only the nearest image counts, whatever k is.", lambda order, y, k: y[order[0]]),
    ("k_ignored", "Only the kth nearest image counts.", lambda order, y, k: y[order[k - 1]]),
    ("k_off_by_one", "k + 1 images vote.", lambda order, y, k: _majority(y[order[: k + 1]])),
    (
        "nearest_skipped",
        "The nearest is skipped.",
        lambda order, y, k: _majority(y[order[1 : k + 1]]),
    ),
    ("not_sorted", "The first k images vote, near or not.", lambda order, y, k: _majority(y[:k])),
    ("positions", "They are positions of images, not labels.", lambda order, y, k: order[:k].min()),
    ("not_a_vote", "You take the largest label.", lambda order, y, k: y[order[:k]].max()),
    ("not_a_vote", "You take the smallest label.", lambda order, y, k: y[order[:k]].min()),
    ("not_a_vote", "You average the labels.", lambda order, y, k: y[order[:k]].mean()),
    (
        "not_a_vote",
        "You take the median label.",
        lambda order, y, k: float(np.median(y[order[:k]])),
    ),
    (
        "count_not_label",
        "You return the number of votes, not the label that got them.",
        lambda order, y, k: np.bincount(y[order[:k]]).max(),
    ),
]


def judge_labels(child: Child, review: FunctionReview) -> None:
    random, ks = np.random.RandomState(0), (1, 2, 3, 5, 8)
    y = random.permutation(np.concatenate([np.arange(10), random.choice([1, 3, 8, 9], 21)]))
    distances = 1 + random.permutation(40 * len(y)).reshape(40, len(y)) / 8
    trained_on, answers = (random.rand(len(y), 3), y), []
    for k in ks:
        reply = child.call(review.function, distances, k, trained_on=trained_on)
        found = _usable(review, reply, ("distances", "k", "training images", "training labels"))
        if found is None:
            return
        if found.size != len(distances):
            text = f"For {len(distances)} test images it returns {shape_text(found)}."
            review.add("shape", f"{text} There should be one label each.")
            return
        answers.append(found.ravel())
    cases = [(knn.nearest(row, len(y)), k) for k in ks for row in distances]
    review.summary = "Its votes agree with linviz's for k from 1 to 8, ties included."
    _judge_votes(review, np.concatenate(answers), cases, y)


def _judge_votes(
    review: FunctionReview, found: Floats, cases: list[tuple[Ints, int]], y: Ints
) -> None:
    voters = [y[order[:k]] for order, k in cases]
    right = np.array([_majority(labels) for labels in voters])
    votes = np.array([count_votes(labels, 10) for labels in voters])
    wrong = np.flatnonzero(found != right)
    if not len(wrong):
        return
    leaders = [np.flatnonzero(row == row.max()) for row in votes]
    beyond_ties = [at for at in wrong if found[at] not in leaders[at]]
    at = (beyond_ties or wrong)[0]
    example = (
        f"when the nearest labels are {', '.join(map(str, voters[at]))}, "
        f"you predict {found[at]:g} and not {right[at]}"
    )
    if not beyond_ties:
        review.add("ties", f"A tied vote should go to the smaller label, but {example}.")
        return
    clear = ~is_tied(votes)
    for kind, hint, vote in _VOTE_MISTAKES:
        if np.allclose(found[clear], np.array([vote(order, y, k) for order, k in cases])[clear]):
            review.add(kind, f"Your labels differ: {example}. {hint}")
            return
    review.add("labels", f"{len(wrong)} of your {len(found)} labels differ: {example}.")
