"""One image's way through the classifier, by the same functions that train it."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.model import Model
from linviz.learn.linear import Linear, predict
from linviz.learn.losses import Loss, Softmax, Svm, penalty_gradient, probabilities
from linviz.learn.network import Network
from linviz.learn.preprocess import Scaler

LECTURE_CLASSES = ("cat", "car", "frog")
LECTURE_SCORES = ((3.2, 5.1, -1.7), (1.3, 4.9, 2.0), (2.2, 2.5, -3.1))
"""The lecture's worked example: the scores of a cat, a car and a frog image."""


@dataclass(frozen=True, eq=False)
class ForwardPass:
    """One image, from its preprocessed values to its scores."""

    x: Floats
    products: Floats
    """C × D: W_jp · x_p, each weight times the input value that it applies to. For a network,
    W is that of the linear classifier which it equals at this image."""
    scores: Floats

    @property
    def sums(self) -> Floats:
        return self.products.sum(axis=1)

    @property
    def biases(self) -> Floats:
        """The part of each score that does not come from the input."""
        return self.scores - self.sums

    @property
    def predicted(self) -> int:
        return int(predict(self.scores))

    @property
    def probabilities(self) -> Floats:
        return probabilities(self.scores)

    @property
    def relative_scores(self) -> Floats:
        """Each score's place between the lowest, 0, and the highest, 1."""
        return (self.scores - self.scores.min()) / (np.ptp(self.scores) or 1)


def forward_pass(model: Model, scaler: Scaler, vector: Bytes) -> ForwardPass:
    return pass_through(model, scaler.apply(vector).astype(np.float64))


def pass_through(model: Model, x: Floats) -> ForwardPass:
    return ForwardPass(x, model.templates_at(x) * x, model.scores(x[None])[0])


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """One image in a network's hidden layer."""

    model: Network
    z: Floats
    """W₁x + b₁"""

    @property
    def h(self) -> Floats:
        return np.maximum(0, self.z)

    @property
    def classifier(self) -> Linear:
        """The second layer is a linear classifier whose input is h."""
        return Linear(self.model.W2, self.model.b2)

    def shares(self, label: int) -> Floats:
        """What each unit adds to this class's score."""
        return self.model.W2[label] * self.h

    def backward(self, d_scores: Floats) -> tuple[Floats, Floats]:
        """From ∂L/∂s to ∂L/∂h and ∂L/∂z."""
        d_h = d_scores @ self.model.W2
        return d_h, d_h * (self.z > 0)

    def only(self, units: Ints) -> Network:
        """The network cut down to these units. For a given ∂L/∂s, their gradients stay the same."""
        model = self.model
        return Network(model.W1[units], model.b1[units], model.W2[:, units], model.b2)


def hidden_layer(model: Model, x: Floats) -> HiddenLayer | None:
    return HiddenLayer(model, model.W1 @ x + model.b1) if isinstance(model, Network) else None


@dataclass(frozen=True, eq=False)
class BothLosses:
    """The SVM and the softmax loss of one image, with the terms that they are made of."""

    margins: Floats
    probabilities: Floats
    svm: float
    softmax: float


def both_losses(scores: Floats, label: int, delta: float) -> BothLosses:
    row, y = scores[None], np.array([label])
    return BothLosses(
        margins=Svm(delta).margins(row, y)[0],
        probabilities=probabilities(scores),
        svm=float(Svm(delta).values(row, y)[0]),
        softmax=float(Softmax().values(row, y)[0]),
    )


def lecture_losses() -> tuple[Floats, float]:
    """The three SVM losses of the worked example, and their mean."""
    values = Svm().values(np.array(LECTURE_SCORES), np.arange(3))
    return values, float(values.mean())


def loss_at_equal_scores(loss: Loss, classes: int) -> float:
    """What the data loss should be before training, when all scores are near zero."""
    return float(loss.values(np.zeros((1, classes)), np.zeros(1, np.intp))[0])


def loss_along(loss: Loss, scores: Floats, label: int, true_scores: Floats) -> Floats:
    """The loss as the true class's score moves and the others stay."""
    rows = np.tile(scores, (len(true_scores), 1))
    rows[:, label] = true_scores
    return loss.values(rows, np.full(len(rows), label))


@np.errstate(invalid="ignore")
def template_update(model: Model, x: Floats, d_scores: Floats, reg: float, lr: float) -> Floats:
    """−ηg: what a step on this image alone adds to the templates, where g includes 2λW.

    With momentum, a step also adds −ημv from the steps before it. That part is the same for any
    image, and the timeline does not keep it.
    """
    gradients = model.gradients(x[None], d_scores[None])
    for name in model.penalized:
        # A saved run's λ may be too large for a float32, or even infinite.
        gradients[name] += penalty_gradient(model.parameters[name].astype(np.float64), reg)
    return np.nan_to_num(-lr * type(model)(**gradients).templates, posinf=0, neginf=0)
