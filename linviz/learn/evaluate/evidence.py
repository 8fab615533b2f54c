"""What stands in for templates when the features cannot be drawn: examples, and places."""

import math

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.model import Model
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.explain import forward_pass
from linviz.learn.fast.batches import scores_of
from linviz.learn.preprocess import Scaler


def best_images(model: Model, scaler: Scaler, problem: Problem, count: int) -> tuple[Ints, Floats]:
    """C × count: the training images to which each class gives its highest scores, and those."""
    train = problem.split.train
    scores = scores_of(model, scaler, problem.vectors, train).T
    order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    return train[order], np.take_along_axis(scores, order, axis=1)


def evidence(
    model: Model, scaler: Scaler, vector: Bytes, patches: Floats, attention: Floats
) -> Floats:
    """C × rows × columns: how much each patch of an image speaks for each class.

    A patch's vector is scored as if it were an image's, by the linear classifier that the model
    equals at `vector`. A class's lead over the mean score is then weighted by the attention that
    the patch gets: every patch has read the whole image, so even the background scores high.
    """
    forward = forward_pass(model, scaler, vector)
    scores = scaler.apply(patches) @ model.templates_at(forward.x).T + forward.biases
    leads = scores - scores.mean(axis=1, keepdims=True)
    side = math.isqrt(len(patches))
    return (leads.T * attention).reshape(-1, side, side)
