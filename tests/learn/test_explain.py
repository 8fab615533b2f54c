from dataclasses import dataclass

import numpy as np
import pytest

from linviz.learn.evaluate import explain
from linviz.learn.evaluate.gradient_check import check_gradient
from linviz.learn.linear import Linear
from linviz.learn.losses import Softmax, Svm
from linviz.learn.registry.choices import PREPROCESSINGS
from linviz.learn.registry.losses import make_loss
from tests.learn.builders import ONE_LOSS, finite_differences, noise, trained


def test_the_lectures_example():
    values, mean = explain.lecture_losses()
    assert values == pytest.approx([2.9, 0, 12.9])
    assert f"{mean:.2f}" == "5.27"
    cat = explain.both_losses(np.array(explain.LECTURE_SCORES[0]), 0, 1)
    assert cat.margins == pytest.approx([0, 2.9, 0])
    assert cat.probabilities == pytest.approx([0.13, 0.87, 0], abs=0.005)
    assert (cat.svm, cat.softmax) == pytest.approx((2.9, 2.0404), abs=5e-5)


@pytest.mark.parametrize("preprocessing", PREPROCESSINGS)
def test_the_chain_adds_up_to_the_trainers_scores(problem, preprocessing):
    run = trained(problem, preprocessing=preprocessing, steps=20)
    model = run.history.latest.model
    chain = explain.forward_pass(model, run.scaler, problem.vectors[7])
    assert chain.x * run.scaler.scale + run.scaler.mean == pytest.approx(
        problem.vectors[7], abs=1e-3
    )
    assert chain.products.sum(axis=1) == pytest.approx(chain.sums)
    assert chain.sums + model.b == pytest.approx(chain.scores)
    assert chain.scores == pytest.approx(run.scores(model, problem, np.array([7]))[0], abs=1e-4)


def test_a_networks_products_are_those_of_the_linear_classifier_that_it_equals(problem):
    run = trained(problem, model="network", hidden=7, steps=20)
    model = run.history.latest.model
    chain = explain.forward_pass(model, run.scaler, problem.vectors[7])
    firing = np.flatnonzero(model.W1 @ chain.x + model.b1 > 0)
    assert 0 < len(firing) < 7
    W = sum(np.outer(model.W2[:, k], model.W1[k]) for k in firing)
    assert chain.products == pytest.approx(W * chain.x, abs=1e-6)
    assert chain.biases == pytest.approx(model.W2[:, firing] @ model.b1[firing] + model.b2)


def test_the_hinge_goes_flat_while_cross_entropy_keeps_caring():
    scores, moved = np.array([1.0, 0.0, -2.0]), np.array([0.0, 1.5, 2, 3, 9])
    assert explain.loss_along(Svm(), scores, 1, moved).tolist() == [2, 0.5, 0, 0, 0]
    assert (np.diff(explain.loss_along(Softmax(), scores, 1, moved)) < 0).all()
    assert scores.tolist() == [1, 0, -2]


def test_scores_between_their_extremes():
    for scores, expected in (([-1.0, 3, 0], [0, 1, 0.25]), ([2.0, 2], [0, 0])):
        assert (
            explain.ForwardPass(None, None, np.array(scores)).relative_scores.tolist() == expected
        )


def test_one_step_goes_down_the_objective(loss):
    random = np.random.RandomState(0)
    model, x = Linear(random.randn(3, 4), random.randn(3)), random.randn(4)

    def total(weights):
        return ONE_LOSS[loss](weights @ x + model.b, 2) + 0.3 * (weights**2).sum()

    d_scores = make_loss(loss).gradient(model.scores(x[None]), np.array([2]))[0]
    change = explain.template_update(model, x, d_scores, 0.3, 0.01)
    assert d_scores.any()
    assert change == pytest.approx(-0.01 * finite_differences(total, model.W), abs=1e-8)


@pytest.mark.parametrize("preprocessing", PREPROCESSINGS)
@pytest.mark.parametrize("reg", [None, 0])
def test_the_gradient_check_passes_on_a_trained_model(problem, loss, preprocessing, reg):
    run = trained(problem, loss=loss, preprocessing=preprocessing, reg=reg, steps=30)
    model, loss = run.history.latest.model, make_loss(loss)
    for row in range(3):
        x = explain.forward_pass(model, run.scaler, problem.vectors[row]).x
        assert check_gradient(model, x, problem.labels[row], loss, run.plan.reg).agrees


@pytest.mark.parametrize("lead", [-60, 5, 15, 20, 30, 40, 800])
@pytest.mark.parametrize("reg", [0, 1e-9])
def test_the_gradient_check_passes_however_sure_the_model_is(loss, lead, reg):
    x = noise(50).astype(float)
    model = Linear(np.outer([lead, 0, 0], x / (x @ x)), np.zeros(3))
    assert check_gradient(model, x, 0, make_loss(loss), reg).agrees


@pytest.mark.parametrize("lead", [0, 8])
def test_the_gradient_check_catches_a_wrong_gradient(lead):
    @dataclass(frozen=True)
    class Miscopied(Softmax):
        def gradient(self, scores, labels):
            return 1.01 * super().gradient(scores, labels)

    model = Linear(np.zeros((3, 5)), np.array([lead, 0.0, 0.0]))
    found = check_gradient(model, np.arange(5.0), 0, Miscopied(), 0)
    assert not found.agrees
    assert found.error == pytest.approx(0.005, rel=0.01)


def test_probes_that_cross_a_hinge_are_left_out():
    model = Linear(np.zeros((3, 5)), np.array([1.0, 0.0, 0.5]))
    found = check_gradient(model, np.ones(5), 0, Svm(), 0, probes=9)
    assert (found.on_kink, found.analytic.tolist(), found.agrees) == (6, [1, 1, 1], True)


def test_a_loss_that_bends_is_checked_and_only_its_jumps_are_left_out():
    class Squared:
        def values(self, scores, y):
            return 50 * (scores**2).sum(axis=1)

        def gradient(self, scores, y):
            return 100 * scores

    found = check_gradient(Linear(np.ones((3, 5)), np.zeros(3)), np.ones(5), 0, Squared(), 0)
    assert (found.on_kink, found.agrees) == (0, True)
