"""Comparing the naive and the vectorized version of a loss."""

from contextlib import suppress
from itertools import combinations

import numpy as np

from linviz.review.child import Child
from linviz.review.failures import CodeError
from linviz.review.losses.probes import call_loss, probes
from linviz.review.verdicts import FunctionReview, close


def compare_twins(child: Child, reviews: list[FunctionReview]) -> None:
    """The assignment compares the naive and the vectorized version, so say if they disagree."""
    working = [r for r in reviews if r.convention and r.verdict not in ("unfinished", "error")]
    for first, second in combinations(working, 2):
        if first.name.replace("naive", "vectorized") == second.name.replace("naive", "vectorized"):
            with suppress(CodeError):
                _compare(child, first, second)


def _compare(child: Child, first: FunctionReview, second: FunctionReview) -> None:
    naive, fast = (first, second) if "naive" in first.name else (second, first)
    assert naive.convention is not None and fast.convention is not None
    probe = probes()[0]
    old = call_loss(child, naive.function, naive.convention, probe)
    new = call_loss(child, fast.function, fast.convention, probe)
    if not all(
        isinstance(o.loss, float) and isinstance(o.gradient, np.ndarray) for o in (old, new)
    ):
        return
    if not close(new.loss, old.loss):
        how = f"its loss is {new.loss:.5g}, against {old.loss:.5g}"
    elif not close(new.gradient, old.gradient):
        how = "the losses are the same, but the gradients are not"
    else:
        return
    if naive.verdict in ("right", "unstable") and fast.verdict in ("right", "unstable"):
        how += ". Each is right by itself, but only one has a ½ in its penalty, or spares the bias"
    elif fast.verdict in ("right", "unstable"):
        how += f". The fault is in {naive.name}"
    if np.isfinite([old.loss, new.loss]).all():
        fast.add("disagrees_with_naive", f"It disagrees with {naive.name}: {how}.", "right")
