"""Trying a loss function: its layout, its data term, its penalty and its stability."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from linviz.review.child import Child
from linviz.review.failures import CodeError, StoppedError
from linviz.review.losses.data_term import judge_data_gradient, judge_data_loss, right_loss
from linviz.review.losses.penalty import judge_penalty
from linviz.review.losses.probes import Output, Probe, call_loss, probes, upright
from linviz.review.verdicts import Convention, FunctionReview, close, shape_text

_FAR = 1_000.0
_OVERFLOWS = (
    (
        "no_shift",
        "1,000 is added to every score",
        "exp overflows. What can be subtracted from an image's scores without changing its loss?",
    ),
    (
        "top_starts_at_zero",
        "1,000 is subtracted from every score",
        "exp gives only zeros. Does your search for the top score start at 0?",
    ),
    (
        "shift_by_whole_matrix",
        "some images' scores are raised by 1,000 and the others' lowered",
        "exp underflows for the low ones. Do you subtract the top of the whole matrix?",
    ),
)


def loss_named(name: str) -> str:
    """The loss that a function's name promises, or nothing."""
    words = name.lower()
    if "loss" not in words and not words.endswith(("naive", "vectorized")):
        return ""
    if "softmax" in words or "cross_entropy" in words:
        return "softmax"
    return "svm" if "svm" in words or "hinge" in words else ""


def judge_loss(child: Child, review: FunctionReview) -> None:
    form, bare = _find_layout(child, review), [replace(probe, reg=0.0) for probe in probes()]
    outputs = [call_loss(child, review.function, form, bare[0])]
    if not _returns_both(review, form, bare[0], outputs[0]):
        return
    try:
        outputs.append(call_loss(child, review.function, form, bare[1]))
    except CodeError as error:
        sizes = "It runs with 10 classes, but not with {N} images and {C} classes. "
        raise CodeError(error.kind, sizes.format(**bare[1].sizes) + str(error)) from None
    if not _returns_both(review, form, bare[1], outputs[1]):
        return
    losses = [output.loss for output in outputs]
    gradients = [upright(o, form, p) for o, p in zip(outputs, bare, strict=True)]
    written = [g for g in gradients if g is not None and g.any()]
    if not written and not any(losses):
        review.add("unfinished", "It returns zeros, as the starter does.", "unfinished")
        return
    review.convention = form
    judge_data_loss(review, form, bare, losses)
    if len(written) == len(bare):
        judge_data_gradient(review, form, bare, written)
    else:
        review.add("unfinished", "Its gradient has not been written yet.", "unfinished")
    penalty = ""
    if form.takes_weights:
        penalized = [call_loss(child, review.function, form, probe) for probe in probes()]
        factor, penalty = _judge_penalty(review, form, outputs, penalized, bool(written))
        review.convention = replace(form, penalty=factor)
        outputs += penalized
    _judge_inputs(review, form, outputs)
    if form.loss == "softmax":
        _judge_stability(child, review, form, bare[0])
    review.summary = _summary(form, penalty)


def _find_layout(child: Child, review: FunctionReview) -> Convention:
    """The layout in which the function gives the right loss, or else the first in which it runs."""
    function, probe = review.function, replace(probes()[0], reg=0.0)
    takes_weights = function.least > 2 or (function.most >= 4 and function.least != 2)
    layouts = [(False, False), (True, True), (True, False), (False, True)]
    running, errors = [], []
    for layout in layouts if takes_weights else layouts[:2]:
        form = Convention(loss_named(function.name), takes_weights, *layout)
        try:
            loss = call_loss(child, function, form, probe).loss
        except StoppedError:
            raise
        except CodeError as error:
            errors.append(error)
            continue
        if isinstance(loss, float) and close(loss, right_loss(form, probe)):
            return form
        running.append(form)
    # Scores of any shape can be read somehow, so only a right loss shows that they are C × N.
    if running and (takes_weights or not running[0].images_last):
        return running[0]
    # In a wrong layout it fails at once. In its own, it gets as far as its real fault.
    raise max(errors, key=lambda error: error.lines) if takes_weights else errors[0]


def _returns_both(review: FunctionReview, form: Convention, probe: Probe, output: Output) -> bool:
    """Whether there is a loss, and a gradient that is usable or still missing."""
    loss, gradient = output.loss, output.gradient
    if loss is None:
        review.add("unfinished", "It returns no loss yet.", "unfinished")
    elif not isinstance(loss, float):
        swapped = isinstance(gradient, np.ndarray) and gradient.size == 1
        hint = "Are the loss and the gradient in that order?" if swapped else "Is it summed?"
        text = f"The loss should be one number, and yours is {shape_text(loss)}. {hint}"
        review.add("loss_shape", text)
    elif gradient is None:
        return True
    else:
        usable, owner = upright(output, form, probe), "W" if form.takes_weights else "the scores"
        if usable is not gradient:
            kind, hint = (
                ("gradient_shape", "") if usable is None else ("transposed", ": transposed")
            )
            yours = shape_text(output.reply.result[1])
            review.add(
                kind, f"The gradient should have the shape of {owner}. Yours is {yours}{hint}."
            )
        return usable is not None
    return False


def _judge_penalty(
    review: FunctionReview,
    form: Convention,
    bare: list[Output],
    penalized: list[Output],
    with_gradient: bool,
) -> tuple[float, str]:
    losses, gradients = [], []
    for probe, before, after in zip(probes(), bare, penalized, strict=True):
        if not _returns_both(review, form, probe, after):
            return 0.0, ""
        losses.append(after.loss - before.loss)
        old, new = upright(before, form, probe), upright(after, form, probe)
        if with_gradient and old is not None and new is not None and np.isfinite(old).all():
            gradients.append(new - old)
    if not np.isfinite([output.loss for output in bare]).all():
        return 0.0, ""
    return judge_penalty(review, probes(), losses, gradients if len(gradients) == 2 else None)


def _judge_inputs(review: FunctionReview, form: Convention, outputs: list[Output]) -> None:
    names = ("W", "X", "y") if form.takes_weights else ("scores", "y")
    changed = sorted({at for output in outputs for at in output.reply.changed})
    if changed:
        review.add(
            "changed_inputs",
            f"It changes the caller's {' and '.join(names[at] for at in changed)}, so whatever "
            "uses that next gets other values. Look for -=, *= or an assignment to a part of it.",
        )


def _judge_stability(child: Child, review: FunctionReview, form: Convention, probe: Probe) -> None:
    """Adding a constant to an image's scores must change neither its loss nor its gradient."""
    ones, formula_is_right = np.ones(len(probe.y)), review.verdict in ("right", "unfinished")

    def results(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        shifted = probe.shifted(offsets)
        output = call_loss(child, review.function, form, shifted)
        gradient = upright(output, form, shifted)
        gradient = np.zeros((2, 1)) if gradient is None else gradient
        # The last row belongs to the feature that carries the offsets.
        return output.loss, gradient[:-1] if form.takes_weights else gradient

    loss, gradient = results(0 * ones)
    if not (isinstance(loss, float) and np.isfinite(loss) and np.isfinite(gradient).all()):
        return
    alternating = (-1.0) ** np.arange(len(ones))
    for signs, (kind, change, hint) in zip((ones, -ones, alternating), _OVERFLOWS, strict=True):
        try:
            far_loss, far_gradient = results(_FAR * signs)
        except StoppedError:
            raise
        except CodeError as error:
            effect = f"it raises {error.exception}"
        else:
            same = close(far_loss, loss, 5e-3), close(far_gradient, gradient, 5e-3)
            finite = np.isfinite(far_loss) and np.isfinite(far_gradient).all()
            if all(same) or (finite and not formula_is_right):
                continue
            effect = f"your loss goes from {loss:.4g} to {far_loss:.4g}"
            effect = "your gradient is ruined" if same[0] else effect
        review.add(
            kind, f"When {change}, {effect}, though nothing should change. {hint}", "unstable"
        )
        return


def _summary(form: Convention, penalty: str) -> str:
    stable = " It stays right with huge scores." * (form.loss == "softmax")
    if not form.takes_weights:
        scores = "C×N" if form.images_last else "N×C"
        return f"Loss and gradient agree with linviz's, for scores of {scores}.{stable}"
    W, X = "C×D" if form.classes_first else "D×C", "D×N" if form.images_last else "N×D"
    layout = f"for W of {W}, X of {X} and the penalty {penalty}"
    return f"Loss and gradient agree with linviz's, {layout}.{stable}"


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
