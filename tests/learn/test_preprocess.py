import numpy as np
import pytest

from linviz.learn.fast.statistics import moments_of
from linviz.learn.preprocess import moments
from linviz.learn.registry.choices import PREPROCESSINGS
from tests.files.builders import pictures
from tests.learn.builders import line_problem, noise, problem_of

DEFINITIONS = {
    "standardize": lambda raw, train: (raw - train.mean(axis=0)) / train.std(axis=0),
    "mean": lambda raw, train: raw - train.mean(axis=0),
    "range": lambda raw, train: raw / 127.5 - 1,
    "none": lambda raw, train: raw,
}


@pytest.mark.parametrize("preprocessing", PREPROCESSINGS)
def test_every_image_is_scaled_by_the_training_statistics(problem, preprocessing):
    raw = problem.vectors.astype(float)
    expected = DEFINITIONS[preprocessing](raw, raw[problem.split.train])
    np.testing.assert_allclose(
        problem.scaler(preprocessing).apply(problem.vectors), expected, atol=1e-4
    )


def test_constant_and_nearly_constant_pixels_stay_tame():
    images = np.full((1_002, 1, 3, 1), 200, np.uint8)
    images[0, 0, 1] = 201
    images[-1] = 255
    problem = problem_of(images, np.arange(1_002) % 2, train=1_000, val=2, ordered=True)
    x = problem.scaler("standardize").apply(problem.vectors)
    assert not x[:1_000, 0].any()
    assert x[-1] == pytest.approx([55, 55, 55], abs=0.01)


def test_moments_of_many_bright_images_are_exact():
    vectors = 255 - noise(100_000, 3) // 128
    rows = np.arange(1, len(vectors))
    found, plain = moments_of(vectors, rows), moments(vectors[rows])
    assert found.mean == pytest.approx(plain.mean, rel=1e-12)
    assert found.deviation == pytest.approx(plain.deviation, rel=1e-8)


def test_class_means_use_training_images_and_grey_for_a_class_without_any():
    problem = line_problem([250, 10, 255, 30, 99, 99], [0, 1, 0, 1, 0, 2], train=4, val=2)
    assert problem.class_means().ravel().tolist() == [252.5, 20, 127.5]


@pytest.mark.parametrize("preprocessing", PREPROCESSINGS)
def test_the_spread_is_near_the_true_eigenvalues(preprocessing):
    problem = problem_of(*pictures(300, classes=5))
    x = problem.scaler(preprocessing).apply(problem.vectors[problem.split.train]).astype(float)
    spread = problem.spread(preprocessing)
    assert spread.squared_norm == pytest.approx((x**2).sum(axis=1).mean(), rel=1e-4)
    assert spread.second_moment == pytest.approx(np.linalg.eigvalsh(x.T @ x / len(x))[-1], rel=0.05)
    assert spread.variance == pytest.approx(np.linalg.eigvalsh(np.cov(x.T))[-1], rel=0.05)
