"""Judging the penalty: what the loss and the gradient gain when λ rises from 0."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Floats
from linviz.review.losses.probes import Probe
from linviz.review.verdicts import FunctionReview, close

_TOLERANCE = 2e-3
"""A penalty is the difference of two results, so it has the rounding of both."""


@dataclass(frozen=True)
class _Form:
    kind: str
    """Empty for the forms that are right."""
    formula: str
    compute: Callable[[Probe], Array | float]
    factor: float = 0.0
    """The c of c·λΣW², or of its gradient 2c·λW."""
    spares_bias: bool = False


def _without_bias(probe: Probe) -> Floats:
    """With the bias trick, the last row of W is the bias, which some leave out of the penalty."""
    return np.vstack([probe.W[:-1], 0 * probe.W[-1]])


def _right_forms(
    formulas: Mapping[float, str], of: Callable[[Floats], Array | float]
) -> list[_Form]:
    def form(c: float, spares_bias: bool) -> _Form:
        def compute(p: Probe) -> Array | float:
            return c * p.reg * of(_without_bias(p) if spares_bias else p.W)

        return _Form("", formulas[c] + " without the bias" * spares_bias, compute, c, spares_bias)

    return [form(c, spares_bias) for c in formulas for spares_bias in (False, True)]


def _scaled_forms(formulas: Mapping[float, str], of: Callable[[Floats], Array]) -> list[_Form]:
    def form(c: float, kind: str, words: str, scale: Callable[[Probe], float]) -> _Form:
        return _Form(kind, words % formulas[c], lambda p: c * scale(p) * p.reg * of(p.W))

    scales: list[tuple[str, str, Callable[[Probe], float]]] = [
        ("penalty_averaged", "%s divided by the number of images", lambda p: 1 / len(p.y)),
        ("penalty_repeated", "%s once for each image", lambda p: len(p.y)),
        ("penalty_averaged", "%s divided by the number of weights", lambda p: 1 / p.W.size),
        ("penalty_sign", "−%s", lambda p: -1),
        ("penalty_form", "%s times λ once more", lambda p: p.reg),
    ]
    return [form(c, *scale) for c in formulas for scale in scales]


def _squares(W: Floats) -> Array:
    return (W**2).sum()


_IN_LOSS, _IN_GRADIENT = {1.0: "λΣW²", 0.5: "½λΣW²"}, {1.0: "2λW", 0.5: "λW"}
_LOSS_FORMS = [
    *_right_forms(_IN_LOSS, _squares),
    *_scaled_forms(_IN_LOSS, _squares),
    _Form("no_penalty", "", lambda p: 0.0),
    _Form("penalty_form", "2λΣW²", lambda p: 2 * p.reg * _squares(p.W)),
    _Form("penalty_form", "λ√ΣW²", lambda p: p.reg * np.sqrt(_squares(p.W))),
    _Form("penalty_form", "½λ√ΣW²", lambda p: p.reg * np.sqrt(_squares(p.W)) / 2),
    _Form("penalty_form", "λΣ|W|", lambda p: p.reg * np.abs(p.W).sum()),
    _Form("penalty_form", "λΣW", lambda p: p.reg * p.W.sum()),
    _Form("penalty_form", "λ(ΣW)²", lambda p: p.reg * p.W.sum() ** 2),
]
_GRADIENT_FORMS = [
    *_right_forms(_IN_GRADIENT, lambda W: 2 * W),
    *_scaled_forms(_IN_GRADIENT, lambda W: 2 * W),
    _Form("no_penalty", "", lambda p: 0 * p.W),
    _Form("penalty_form", "½λW", lambda p: p.reg * p.W / 2),
    _Form("penalty_form", "4λW", lambda p: 4 * p.reg * p.W),
    _Form("penalty_form", "λW²", lambda p: p.reg * p.W**2),
    _Form("penalty_form", "λ·sign(W)", lambda p: p.reg * np.sign(p.W)),
    _Form("penalty_form", "2λΣW, one number for all", lambda p: 2 * p.reg * p.W.sum() + 0 * p.W),
    _Form("penalty_form", "λΣW, one number for all", lambda p: p.reg * p.W.sum() + 0 * p.W),
]
_HINTS = {
    "penalty_averaged": "Should the penalty depend on that number?",
    "penalty_repeated": "Is it added inside the loop?",
    "penalty_sign": "That rewards large weights.",
}


def _recognize(
    forms: list[_Form], probes: Sequence[Probe], gains: Sequence[Array | float]
) -> _Form | None:
    def fits(form: _Form) -> bool:
        pairs = zip(probes, gains, strict=True)
        return all(close(gain, form.compute(probe), _TOLERANCE) for probe, gain in pairs)

    return next(filter(fits, forms), None)


def _report(review: FunctionReview, what: str, form: _Form | None, figures: str) -> None:
    if form is None:
        review.add(f"penalty_{what}", f"Your {what} differs in its penalty: {figures}.")
    elif form.kind == "no_penalty":
        text = f"Your {what} has no penalty: it is the same whatever λ is."
        review.add(f"no_penalty_in_{what}", text)
    elif form.kind:
        text = f"The penalty in your {what} is {form.formula}: {figures}."
        review.add(form.kind, f"{text} {_HINTS.get(form.kind, '')}".strip())


def judge_penalty(
    review: FunctionReview,
    probes: Sequence[Probe],
    loss_gains: Sequence[float],
    gradient_gains: Sequence[Floats] | None,
) -> tuple[float, str]:
    """Gives the c of the loss's c·λΣW² and its formula, or 0 and nothing if it is another."""
    probe, in_loss = probes[0], _recognize(_LOSS_FORMS, probes, loss_gains)
    whole = probe.reg * _squares(probe.W)
    figures = f"λ = {probe.reg:g} adds {loss_gains[0]:.4g}, and λΣW² is {whole:.4g}"
    _report(review, "loss", in_loss, figures)
    if gradient_gains is not None:
        in_gradient = _recognize(_GRADIENT_FORMS, probes, gradient_gains)
        added = f"for a weight of {probe.W[0, 0]:.4g}, λ = {probe.reg:g} adds"
        _report(review, "gradient", in_gradient, f"{added} {gradient_gains[0][0, 0]:.4g}")
        if in_loss and in_gradient and not (in_loss.kind or in_gradient.kind):
            ours, theirs = ((form.factor, form.spares_bias) for form in (in_loss, in_gradient))
            if ours != theirs:
                review.add(
                    "penalty_mismatch",
                    f"Your loss has the penalty {in_loss.formula}, but your gradient has "
                    f"{in_gradient.formula}: {added} {gradient_gains[0][0, 0]:.4g}. "
                    "Is the one the derivative of the other?",
                )
    return (in_loss.factor, in_loss.formula) if in_loss and not in_loss.kind else (0.0, "")
