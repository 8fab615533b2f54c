import numpy as np
import pytest

from linviz.learn.linear import Linear
from linviz.learn.registry.choices import PREPROCESSINGS
from linviz.learn.runs.imported import WeightsReading, best_reading, imported_run
from linviz.wording.runs import guessed_reading
from tests.learn.builders import trained


@pytest.mark.parametrize("preprocessing", ["mean", "standardize", "none"])
def test_a_bare_matrix_scores_as_it_did_in_training(fashion, preprocessing):
    original = trained(fashion, preprocessing=preprocessing, steps=100)
    reading = best_reading(fashion, original.history.latest.model)
    run = imported_run("w.npy", fashion, reading)
    assert (run.outcome, run.settings.preprocessing) == ("imported", preprocessing)
    assert run.validation_accuracy == original.validation_accuracy
    assert PREPROCESSINGS[preprocessing] in guessed_reading("w.npy", reading)


def test_weights_in_colour_planes_are_put_in_order(problem):
    model = trained(problem, preprocessing="mean", steps=50).history.latest.model
    planes = model.W.reshape(3, 6, 6, 3).transpose(0, 3, 1, 2).reshape(3, -1)
    for weights in (planes, model.W):
        reading = best_reading(problem, Linear(weights, model.b))
        run = imported_run("w.npy", problem, reading)
        assert np.array_equal(run.history.latest.model.W, model.W)
        assert ("colour plane" in guessed_reading("w.npy", reading)) == (weights is planes)


def test_a_preprocessing_that_comes_with_the_weights_is_kept(problem):
    original = trained(problem, preprocessing="range", steps=20)
    run = imported_run(
        "w.npz", problem, WeightsReading(original.history.latest.model, original.scaler)
    )
    assert run.scaler is original.scaler
    assert run.validation_accuracy == original.validation_accuracy
    assert [frame.step for frame in run.history.timeline] == [0]


def test_useless_weights_get_the_courses_preprocessing(problem):
    run = imported_run(
        "w.npy", problem, best_reading(problem, Linear(np.zeros((3, 108)), np.zeros(3)))
    )
    assert run.settings.preprocessing == "mean"
    assert run.history.batch_losses[0] == pytest.approx(np.log(3))
