import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

from linviz.learn.base.errors import LinvizError
from linviz.learn.evaluate.explain import loss_at_equal_scores
from linviz.learn.linear import Linear, predict
from linviz.learn.losses import Softmax, Svm, penalty, probabilities
from linviz.learn.registry.losses import make_loss
from linviz.learn.sgd import objective
from tests.learn.builders import ONE_LOSS, finite_differences

SCORES = arrays(float, st.tuples(st.integers(1, 4), st.integers(2, 7)), elements=st.floats(-50, 50))


def one(loss, scores, label):
    return loss.values(np.array([scores], float), np.array([label]))[0]


@pytest.mark.parametrize(
    ("scores", "label", "svm", "cross_entropy"),
    [
        ((3.2, 5.1, -1.7), 0, 2.9, 2.0404),
        ((1.3, 4.9, 2.0), 1, 0, 0.0791),
        ((2.2, 2.5, -3.1), 2, 12.9, 6.1565),
        ((-2.85, 0.86, 0.28), 2, 1.58, 1.0402),
        ((0, 1000), 0, 1001, 1000),
    ],
)
def test_worked_examples(scores, label, svm, cross_entropy):
    assert one(Svm(), scores, label) == pytest.approx(svm)
    assert one(Softmax(), scores, label) == pytest.approx(cross_entropy, abs=5e-5)


def test_a_margin_of_ten():
    assert one(make_loss("svm", 10), (13, -7, 11), 0) == 8


@pytest.mark.parametrize("classes", [2, 10, 100])
@pytest.mark.parametrize("delta", [0, 1, 2.5])
def test_equal_scores(classes, delta):
    for loss, expected in ((Softmax(), math.log(classes)), (Svm(delta), (classes - 1) * delta)):
        assert one(loss, np.zeros(classes), 1) == pytest.approx(expected)
        assert loss_at_equal_scores(loss, classes) == pytest.approx(expected)


@pytest.mark.parametrize("name", ONE_LOSS)
@given(scores=SCORES, shift=st.floats(-1e4, 1e4))
def test_the_definition_whatever_is_added_to_all_scores(name, scores, shift):
    labels = np.arange(len(scores)) % scores.shape[1]
    expected = [ONE_LOSS[name](row, label) for row, label in zip(scores, labels, strict=True)]
    assert make_loss(name).values(scores + shift, labels) == pytest.approx(expected, abs=1e-8)


@given(SCORES)
def test_probabilities_match_scipy(scores):
    assert probabilities(scores * 100) == pytest.approx(softmax(scores * 100, axis=1))


def test_huge_scores_stay_finite_and_untouched(loss):
    scores, labels = np.array([[0, 1e30], [-1e30, 0]], np.float32), np.array([0, 1])
    scores.flags.writeable = False
    assert make_loss(loss).values(scores, labels) == pytest.approx([1e30, 0])
    assert make_loss(loss).gradient(scores, labels).tolist() == [[-1, 1], [0, 0]]


def test_a_perfect_prediction_does_not_print_as_minus_zero(loss):
    assert f"{one(make_loss(loss), (1000, 0), 0):.1f}" == "0.0"


def test_a_score_exactly_on_the_margin_has_no_slope():
    assert Svm().gradient(np.array([[2.0, 1.0, 1.5]]), np.array([0])).tolist() == [[-1, 0, 1]]


def test_the_penalty_has_no_half():
    assert penalty(np.array([[1.0, -2.0], [3.0, 0.0]]), 0.5) == 7


@pytest.mark.parametrize("reg", [0, 0.3])
@pytest.mark.parametrize(("count", "classes"), [(1, 2), (9, 4)])
def test_the_objective_and_its_gradient(loss, reg, count, classes):
    random = np.random.RandomState(count)
    x, labels = random.randn(count, 5), random.randint(classes, size=count)
    weights, bias = random.randn(classes, 5), random.randn(classes)

    def total(weights, bias):
        each = [ONE_LOSS[loss](weights @ row + bias, y) for row, y in zip(x, labels, strict=True)]
        return np.mean(each) + reg * (weights**2).sum()

    found = objective(Linear(weights, bias), x, labels, make_loss(loss), reg)
    assert found.total == pytest.approx(total(weights, bias))
    assert found.penalty == pytest.approx(reg * (weights**2).sum())
    by_weights = finite_differences(lambda moved: total(moved, bias), weights)
    by_bias = finite_differences(lambda moved: total(weights, moved), bias)
    assert found.gradients["W"] == pytest.approx(by_weights, abs=1e-7)
    assert found.gradients["b"] == pytest.approx(by_bias, abs=1e-7)


def test_equal_scores_go_to_the_lower_class():
    assert predict(np.array([[0, 2, 2], [1, 1, 1]])).tolist() == [1, 0]


def test_an_unknown_loss_is_an_error():
    with pytest.raises(LinvizError, match=r"one of softmax, svm.*not 'mine'"):
        make_loss("mine")
