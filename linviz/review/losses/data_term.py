"""Judging the loss and the gradient with λ = 0: as a known formula times a known factor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.registry.losses import make_loss
from linviz.review.losses.mistakes import (
    GRADIENT_MISTAKES,
    LOSS_MISTAKES,
    Mistake,
    only_one_image,
)
from linviz.review.losses.probes import Probe, to_gradient
from linviz.review.verdicts import Convention, FunctionReview, close


@dataclass(frozen=True)
class Factor:
    kind: str
    hint: str
    """To follow "Your loss" or "Your gradient". It may name {N}, {D} and {C}."""
    value: Callable[[int, int, int], float]


_TIMES_N = "is {N} times too large, and there are {N} images: is it averaged?"
_OVER_N = "is {N} times too small, and there are {N} images: is it averaged twice?"
_BY = "is divided by {%s}, the number of %s, and there are {N} images."
_ALSO = "is {%s} times too small, and there are {%s} %s: is it averaged over them too?"
_LOG = "is what a logarithm to base %d gives. The loss uses the natural one."
_FACTORS = [
    Factor("", "", lambda N, D, C: 1),
    Factor("not_averaged", _TIMES_N, lambda N, D, C: N),
    Factor("averaged_twice", _OVER_N, lambda N, D, C: 1 / N),
    Factor("wrong_divisor", _BY % ("C", "classes"), lambda N, D, C: N / C),
    Factor("wrong_divisor", _BY % ("D", "features"), lambda N, D, C: N / D),
    Factor(
        "wrong_divisor", "is divided by one less than the {N} images.", lambda N, D, C: N / (N - 1)
    ),
    Factor("wrong_divisor", _ALSO % ("C", "C", "classes"), lambda N, D, C: 1 / C),
    Factor("wrong_divisor", _ALSO % ("D", "D", "features"), lambda N, D, C: 1 / D),
    Factor("factor", "is {C} times too large, and there are {C} classes.", lambda N, D, C: C),
    Factor("factor", "is twice as large as it should be.", lambda N, D, C: 2),
    Factor("factor", "is half of what it should be.", lambda N, D, C: 0.5),
    Factor("log_base", _LOG % 2, lambda N, D, C: 1 / np.log(2)),
    Factor("log_base", _LOG % 10, lambda N, D, C: 1 / np.log(10)),
]


def _explain(
    review: FunctionReview,
    what: str,
    found: Sequence[ArrayLike],
    probes: Sequence[Probe],
    formulas: Sequence[Mistake],
    finish: Callable[[Probe, Floats], ArrayLike],
    figures: str,
) -> bool:
    """Looks for the formula, factor and sign that give `found` on every probe. False if none do."""
    for formula in formulas:
        values = [np.asarray(finish(p, np.asarray(formula.compute(p.scores, p.y)))) for p in probes]
        for sign, factor in ((sign, factor) for sign in (1, -1) for factor in _FACTORS):
            scales = (sign * factor.value(*probe.sizes.values()) for probe in probes)
            if all(map(close, found, (s * v for s, v in zip(scales, values, strict=True)))):
                if formula.kind:
                    review.add(formula.kind, f"Your {what} differs: {figures}. {formula.hint}")
                if sign < 0:
                    hint = " A step against it would climb." * (what == "gradient")
                    review.add("sign", f"Your {what} has its sign reversed: {figures}.{hint}")
                if factor.kind:
                    hint = factor.hint.format(**probes[0].sizes)
                    review.add(factor.kind, f"Your {what} {hint} ({figures.capitalize()}.)")
                return True
    return False


def _formulas(right: Callable[[Floats, Ints], Floats], known: list[Mistake]) -> list[Mistake]:
    return [Mistake("", "", right), *known, *only_one_image(right)]


def right_loss(form: Convention, probe: Probe) -> float:
    return float(make_loss(form.loss).values(probe.scores, probe.y).mean())


def right_gradient(form: Convention, probe: Probe) -> Floats:
    return to_gradient(form, probe, make_loss(form.loss).gradient(probe.scores, probe.y))


def judge_data_loss(
    review: FunctionReview, form: Convention, probes: Sequence[Probe], losses: Sequence[float]
) -> None:
    right = [right_loss(form, probe) for probe in probes]
    at = next((at for at in range(len(probes)) if not close(losses[at], right[at])), None)
    if at is None:
        return
    figures = f"{losses[at]:.5g} where {right[at]:.5g} is right"
    formulas = _formulas(make_loss(form.loss).values, LOSS_MISTAKES[form.loss])
    if not _explain(review, "loss", losses, probes, formulas, lambda _, v: v.mean(), figures):
        term = " in its data term (with λ = 0)" * form.takes_weights
        review.add("data_loss", f"Your loss differs{term}: {figures}.{_only_with(probes, at)}")


def judge_data_gradient(
    review: FunctionReview, form: Convention, probes: Sequence[Probe], gradients: Sequence[Floats]
) -> None:
    right = [right_gradient(form, probe) for probe in probes]
    at = next((at for at in range(len(probes)) if not close(gradients[at], right[at])), None)
    if at is None:
        return
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(np.abs(gradients[at] - right[at]), nan=np.inf)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    figures = f"one entry is {gradients[at][worst]:.4g} where {right[at][worst]:.4g} is right"
    formulas = _formulas(make_loss(form.loss).gradient, GRADIENT_MISTAKES[form.loss])

    def finish(probe: Probe, d_scores: Floats) -> Floats:
        return to_gradient(form, probe, d_scores)

    if not _explain(review, "gradient", gradients, probes, formulas, finish, figures):
        wrong = np.flatnonzero(errors.max(axis=0) > 1e-3 * np.abs(right[at]).max()).tolist()
        some = 0 < len(wrong) < errors.shape[1]
        classes = f"class{'es' * (len(wrong) > 1)} {', '.join(map(str, wrong))} only"
        term = " in its data term (with λ = 0)" * form.takes_weights
        where = f"for {classes if some else 'every class'}"
        text = f"Your gradient differs{term}, {where}: {figures}.{_only_with(probes, at)}"
        review.add("data_gradient", text + _in_proportion(gradients[at], right[at]))


def _in_proportion(found: Floats, right: Floats) -> str:
    """For a gradient that points the right way, and has a length that no known factor explains."""
    with np.errstate(all="ignore"):
        ratio = float((found * right).sum() / (right**2).sum())
        fits = close(found, ratio * right)
    return f" Every entry is {ratio:.4g} times the right one. What do you divide by?" * fits


def _only_with(probes: Sequence[Probe], at: int) -> str:
    """For code that passes the first probe and fails the second."""
    good, bad = probes[0].size_text, probes[at].size_text
    return f" It is right with {good}, but not with {bad}. Is a size written in?" * (at > 0)
