from functools import cache

import numpy as np
import pytest

from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Cancelled, silent
from linviz.learn.data.problem import make_problem
from linviz.learn.evaluate.validation import validation_curve
from linviz.learn.features.hog import HUES, ORIENTATIONS, Hog
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.render.features import (
    draw_contributions,
    draw_differences,
    draw_templates,
    draw_updates,
)
from tests.files.builders import pictures
from tests.learn.builders import OWN_FEATURES, dataset_of, noise, problem_of, trained

SHAPES = [(1, 1, 1), (1, 9, 3), (5, 3, 1), (28, 28, 1), (32, 32, 3), (90, 20, 3)]


def fit_representation(name, images, train, seed, report=silent):
    return REPRESENTATIONS[name].make.fit(images, train, seed, report)


@cache
def fitted(name, shape):
    images, _ = pictures(4, shape)
    return fit_representation(name, images, np.arange(3), 0), images


def stripes(degrees, side=24, period=8, phase=0.0):
    """A grey image whose brightness changes along this angle, clockwise from the x axis."""
    down, right = np.mgrid[:side, :side, :1][:2]
    along = right * np.cos(np.radians(degrees)) + down * np.sin(np.radians(degrees))
    return (128 + 100 * np.sin(2 * np.pi * along / period + phase)).astype(np.uint8)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("name", OWN_FEATURES)
class TestEveryRepresentation:
    def test_an_image_is_encoded_the_same_alone_as_in_company(self, name, shape):
        kind, images = fitted(name, shape)
        flat = np.full((2, *shape), 255, np.uint8) * np.uint8([0, 1])[:, None, None, None]
        images = np.concatenate([images, flat, noise(1, *shape)])
        vectors = kind.encode_all(images)
        assert (vectors.dtype, vectors.shape) == (np.uint8, (7, kind.size))
        alone = np.concatenate([kind.encode(image[None]) for image in images])
        assert np.abs(alone.astype(int) - vectors).max() <= 1

    def test_its_arrays_rebuild_it(self, name, shape):
        kind, images = fitted(name, shape)
        rebuilt = REPRESENTATIONS[name].make(shape, **kind.arrays())
        assert np.array_equal(rebuilt.encode(images), kind.encode(images))

    def test_maps_keep_the_total_and_pictures_are_rgb(self, name, shape):
        kind, _ = fitted(name, shape)
        weights = np.random.RandomState(0).randn(2, kind.size).astype(np.float32)
        weights[1] = 0
        assert kind.by_place(weights).sum(axis=(1, 2)) == pytest.approx(weights.sum(1), abs=1e-3)
        for draw in (draw_templates, draw_contributions, draw_updates):
            drawn = draw(kind, weights)
            assert (drawn.dtype, drawn.ndim, len(drawn), drawn.shape[3]) == (np.uint8, 4, 2, 3)
        assert draw_differences(kind, np.zeros(kind.size, int)).shape[2] == 3


def test_pixels_are_not_copied():
    kind, images = fitted("pixels", (32, 32, 3))
    assert np.shares_memory(kind.encode_all(images), images)


def test_a_large_set_is_encoded_in_order():
    images, kind = noise(200, 32, 32, 3), Hog((32, 32, 3))
    assert np.abs(kind.encode_all(images).astype(int) - kind.encode(images)).max() <= 1


def test_an_unknown_name():
    with pytest.raises(LinvizError, match="one of pixels, hog, patches"):
        make_problem(dataset_of(noise(2, 4, 4, 1), [0, 1]), features="sift")


@pytest.mark.parametrize("orientation", range(ORIENTATIONS))
def test_hog_finds_the_direction_of_stripes(orientation):
    image = stripes(orientation * 180 / ORIENTATIONS)
    edges = Hog(image.shape).encode(np.stack([image, 255 - image]))[:, :-HUES].astype(int)
    assert edges[0].reshape(-1, ORIENTATIONS).sum(axis=0).argmax() == orientation
    assert np.abs(edges[0] - edges[1]).mean() < 0.5


def test_hog_ignores_brightness_and_most_of_the_contrast():
    image = noise(24, 24, 1) // 4
    changed = np.stack([image, image + 150, image * 3, 0 * image])
    plain, brighter, harder, flat = Hog(image.shape).encode(changed)[:, :-HUES].astype(int)
    assert np.array_equal(plain, brighter)
    assert np.abs(plain - harder).max() <= 3
    assert not flat.any()


def test_hog_keeps_where_an_edge_is():
    image = np.zeros((1, 24, 32, 3), np.uint8)
    image[0, 1:3, -4:-1, 2] = 255
    kind = Hog((24, 32, 3))
    places = kind.by_place(kind.encode(image).astype(np.float32))[0]
    row, column = np.unravel_index(places.argmax(), places.shape)
    assert row <= 1 and column >= places.shape[1] - 2


@pytest.mark.parametrize(
    ("colour", "bins"),
    [
        ((200, 0, 0), [0]),
        ((0, 200, 0), [3, 4]),
        ((0, 200, 200), [5]),
        ((0, 0, 200), [6, 7]),
        ((90, 90, 90), []),
        ((0,), [0]),
        ((255,), [9]),
    ],
)
def test_the_histogram_of_hues_or_grey_levels(colour, bins):
    image = np.full((1, 8, 8, len(colour)), colour, np.uint8)
    assert np.flatnonzero(Hog(image.shape[1:]).encode(image)[0, -HUES:]).tolist() == bins


def test_hog_draws_strokes_along_the_edges():
    kind = Hog((24, 24, 1))
    upright, lying = draw_templates(kind, kind.encode(np.stack([stripes(0), stripes(90)])) / 255)
    for picture, along in ((upright, 0), (lying, 1)):
        ink = picture[: picture.shape[1], :, 0].astype(int)
        assert np.abs(np.diff(ink, axis=along)).sum() < np.abs(np.diff(ink, axis=1 - along)).sum()


def test_patches_are_seeded():
    kind, images = fitted("patches", (28, 28, 1))
    same, other = (fit_representation("patches", images, np.arange(3), seed) for seed in (0, 1))
    assert np.array_equal(same.centroids, kind.centroids)
    assert not np.allclose(other.centroids, kind.centroids)
    assert np.linalg.norm(kind.centroids, axis=1) == pytest.approx(1, abs=1e-5)


def test_patches_ignore_brightness():
    kind, images = fitted("patches", (32, 32, 3))
    dark, bright = kind.encode(np.stack([images[0] // 2, images[0] // 2 + 100])).astype(int)
    assert dark.any()
    assert np.abs(dark - bright).max() <= 1


def test_patches_of_blank_images_are_finite():
    images = np.zeros((2, 8, 8, 1), np.uint8)
    kind = fit_representation("patches", images, np.arange(2), 0)
    assert all(np.isfinite(array).all() for array in kind.arrays().values())
    assert not kind.encode(images).any()


def test_learning_patches_can_be_cancelled():
    def cancel(fraction, text):
        if fraction > 0.4:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit_representation("patches", noise(2, 8, 8, 1), np.arange(2), 0, cancel)


@pytest.mark.parametrize("name", ["hog", "patches"])
def test_features_tell_textures_that_no_template_of_pixels_can(name):
    random, labels = np.random.RandomState(0), np.arange(90) % 3
    images = np.stack(
        [stripes(60 * y, 16, random.uniform(5, 9), random.uniform(0, 2 * np.pi)) for y in labels]
    )
    pixels, problem = (problem_of(images, labels, f, train=30, val=60) for f in ("pixels", name))
    for loss in ("softmax", "svm"):
        assert trained(pixels, loss=loss, steps=50).validation_accuracy < 0.7
        assert trained(problem, loss=loss, steps=50).validation_accuracy == 1
    assert validation_curve(problem, "l2", [1]).mean[0] == 1
