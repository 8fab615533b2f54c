"""How much a model looks like the result of training on these inputs.

Accuracy alone cannot tell x from x/255. The loss alone prefers whichever reading happens to
shrink overconfident scores, and would pass over weights that were trained uphill.
"""

import math
from dataclasses import replace

import numpy as np

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.model import Inputs, Model
from linviz.learn.linear import predict
from linviz.learn.losses import Softmax, Svm

_FACTORS = np.geomspace(0.02, 50, 18).tolist()
_USUAL_SPREAD = (0.2, 25.0)
"""Training leaves the scores of an image with a standard deviation in about this range."""
_ALIGNED = 0.92
_SCRAMBLES = 32


def with_templates(model: Model, templates: Floats) -> Model:
    (name,) = (name for name, values in model.parameters.items() if values is model.templates)
    return replace(model, **{name: templates})


def chance_of(predicted: Ints, labels: Ints) -> float:
    """The accuracy of the same answers, given to the images at random."""
    return float(np.bincount(labels, minlength=predicted.max() + 1)[predicted].mean() / len(labels))


def _lead(scores: Floats, labels: Ints) -> float:
    """How much higher a class scores on its own images than on all, on average."""
    return float((scores - scores.mean(axis=0))[np.arange(len(labels)), labels].mean())


def _least_loss(scores: Floats, labels: Ints) -> float:
    """The softmax loss of scores of spread 1, after multiplying them by the best factor."""

    def loss(factor: float) -> float:
        return float(Softmax().values(factor * scores, labels).mean())

    rough = min(_FACTORS, key=loss)
    return min(loss(rough * step) for step in np.geomspace(0.75, 1.33, 9).tolist())


def implausibility(scores: Floats, labels: Ints) -> float:
    """The loss with the scores' sign and size put right, plus charges for what was put right."""
    centred = scores.astype(float) - scores.mean(axis=1, keepdims=True, dtype=float)
    spread = max(float(centred.std()), 1e-12)
    backwards = centred[np.arange(len(labels)), labels].mean() < 0
    loss = _least_loss(centred / (-spread if backwards else spread), labels)
    low, high = _USUAL_SPREAD
    too_small, too_large = max(0, math.log(low / spread)), max(0, math.log(spread / high))
    if not backwards:
        return loss + 0.1 * (too_small + too_large)
    # Climbing the loss gives large scores and a poor fit, so then their size says little. The
    # charge for the sign also grows with the fit, because with two classes a wrong order of the
    # colours can look just like −W.
    fit = 1 - loss / math.log(max(2, scores.shape[1]))
    return loss + 0.1 * too_small + 0.1 * fit**2 * too_large + 0.02 + 0.15 * fit


def climbing(model: Model, X: Inputs, scores: Floats, labels: Ints) -> float:
    """Steps up the loss add up to templates that point along its gradient, and to a high loss.

    Gives the cosine between templates and gradient if both signs are there, and otherwise 0.
    """
    if Softmax().values(scores, labels).mean() < 2 * math.log(scores.shape[1]):
        return 0.0
    cosines = []
    for loss in (Softmax(), Svm()):
        gradients = replace(model, **model.gradients(X, loss.gradient(scores, labels)))
        one, other = (m.templates.astype(float).ravel() for m in (model, gradients))
        cosines.append(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-300))
    return float(max(cosines)) if max(cosines) > _ALIGNED else 0.0


def verdict_on(model: Model, X: Inputs, labels: Ints) -> str:
    """Whether the model has "learned", is "reversed" or is "useless".

    Random templates can be far from 1/C by luck, because the images of a class resemble each
    other. So the yardstick is the same templates with random signs.
    """
    random, scores = np.random.RandomState(0), model.scores(X)
    signs = np.array([-1, 1], np.float32)
    scrambled = [
        with_templates(model, model.templates * random.choice(signs, model.templates.shape)).scores(
            X
        )
        for _ in range(_SCRAMBLES)
    ]
    lucky_lead = 3.5 * math.sqrt(np.mean([_lead(each, labels) ** 2 for each in scrambled]))
    luck = float(np.std([(predict(each) == labels).mean() for each in scrambled]))

    def beats_chance(scores: Floats) -> bool:
        predicted = predict(scores)
        chance = chance_of(predicted, labels)
        gain, room = float((predicted == labels).mean()) - chance, 1 - chance
        noise = math.sqrt(chance * room / len(labels))
        beyond_luck = _lead(scores, labels) > lucky_lead or gain > 4 * luck
        # On an easy set luck reaches far, but weights that get half way to 100% are of use.
        return gain > room / 2 or (beyond_luck and gain > max(3 * noise, 0.3 * min(chance, room)))

    if beats_chance(scores):
        return "learned"
    # Weights that were trained uphill may be poor both ways, but they lean far to the wrong side.
    worse = (predict(scores) == labels).mean() < (predict(-scores) == labels).mean()
    leaning = worse and _lead(scores, labels) < -lucky_lead
    return "reversed" if leaning or beats_chance(-scores) else "useless"
