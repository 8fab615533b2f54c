"""A student's loss function, in the place of linviz's own during a run."""

import math
from dataclasses import replace

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.model import Inputs, Model
from linviz.learn.losses import Loss, penalty
from linviz.learn.runs.settings import Settings
from linviz.review.child import Child, Script
from linviz.review.failures import CodeError
from linviz.review.losses.probes import Probe, call_loss, upright
from linviz.review.verdicts import FunctionReview

FIRST_STEP_SECONDS = 60.0
STEP_SECONDS = 5.0
"""A later step may take this much longer than ten times the slowest so far."""
_BIAS_INPUT = 4_096.0
"""The assignment keeps b as a last row of W, which its penalty then covers. linviz does not
penalize b. With this constant as the last input, that row is b / 4096, whose penalty vanishes."""
_BLOWN_UP = 1e15


class StudentObjective:
    """An `ObjectiveFunction`. Its process starts with the first step, and ends with `close`."""

    def __init__(self, script: Script, review: FunctionReview) -> None:
        assert review.convention is not None
        self._review, self._form = review, review.convention
        self._child = Child(script)
        self._steps, self._slowest = 0, 0.0
        self.name = f"{review.name} of {script.path.name}"

    def suited(self, settings: Settings) -> Settings:
        """The settings, with the loss that this function computes and a model that it can serve."""
        model = "linear" if self._form.takes_weights else settings.model
        return replace(settings, loss=self._form.loss, delta=1.0, model=model)

    def __call__(self, model: Model, X: Inputs, y: Ints, loss: Loss, reg: float) -> sgd.Objective:
        if not all(np.abs(values).max() < _BLOWN_UP for values in model.parameters.values()):
            return sgd.Objective(math.nan, math.nan, model.parameters)  # Even if its loss is calm.
        if not self._form.takes_weights:
            scores = model.scores(X)
            data_loss, d_scores = self._call(Probe(np.eye(scores.shape[1]), scores, y, 0.0))
            return sgd.objective(model, X, y, _Answer(data_loss, d_scores * len(y)), reg)
        W, b = (model.parameters[name] for name in ("W", "b"))
        inputs = np.column_stack([np.asarray(X), np.full(len(y), _BIAS_INPUT, np.float32)])
        # Code that adds ½λΣW² is given twice the λ, which makes it the same objective.
        factor = self._form.penalty
        probe = Probe(np.vstack([W.T, b / _BIAS_INPUT]), inputs, y, reg / (factor or 1))
        total, dW = self._call(probe)
        own_penalty = penalty(W, reg) if factor else 0.0
        gradients = {"W": dW[:-1].T, "b": dW[-1] / _BIAS_INPUT}
        return sgd.Objective(total - own_penalty, own_penalty, gradients)

    def interrupt(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self._child.close()

    def _call(self, probe: Probe) -> tuple[float, Floats]:
        limit = STEP_SECONDS + round(10 * self._slowest) if self._steps else FIRST_STEP_SECONDS
        failed = f"The run ended at step {self._steps:,}, in {self.name}."
        try:
            output = call_loss(self._child, self._review.function, self._form, probe, limit)
        except CodeError as error:
            raise LinvizError(f"{failed} {error}") from error
        gradient = upright(output, self._form, probe)
        if not isinstance(output.loss, float) or gradient is None:
            raise LinvizError(f"{failed} It did not return a loss and a gradient for this batch.")
        usable = abs(output.loss) < _BLOWN_UP
        if not (usable or self._steps):
            raise LinvizError(f"{failed} Its very first loss is {output.loss:.3g}.")
        self._steps, self._slowest = self._steps + 1, max(self._slowest, output.reply.seconds)
        return output.loss if usable else math.nan, gradient.astype(np.float32)


class _Answer:
    """A `Loss` that repeats what the student's function has returned for the batch."""

    def __init__(self, loss: float, d_scores: Floats) -> None:
        self._loss, self._d_scores = loss, d_scores

    def values(self, scores: Floats, y: Ints) -> Floats:
        return np.array([self._loss])

    def gradient(self, scores: Floats, y: Ints) -> Floats:
        return self._d_scores
