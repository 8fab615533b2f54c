import numpy as np
import pytest

from linviz.learn.data.changes import Changes
from linviz.learn.fast.search.neighbours import brute_force
from linviz.learn.knn import distances
from tests.learn.builders import noise


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (Changes(), [5, 20, 30, 250]),
        (Changes(shift=1), [5, 5, 20, 30]),
        (Changes(shift=-2), [30, 250, 250, 250]),
        (Changes(shift=99), [5, 5, 5, 5]),
        (Changes(mirror=True), [250, 30, 20, 5]),
        (Changes(mirror=True, shift=1), [250, 250, 30, 20]),
        (Changes(brightness=10), [15, 30, 40, 255]),
        (Changes(brightness=-10), [0, 10, 20, 240]),
        (Changes(tint=50), [5, 20, 30, 250]),
        (Changes(occlusion=100, brightness=50), [0, 0, 0, 0]),
    ],
)
def test_a_grey_row(changes, expected):
    image = np.uint8([5, 20, 30, 250]).reshape(1, 4, 1)
    image.flags.writeable = False
    changed = changes.apply(image)
    assert (changed.dtype, changed.shape) == (np.uint8, image.shape)
    assert changed.ravel().tolist() == expected
    assert bool(changes) == any(vars(changes).values())


def test_a_tint_trades_blue_for_red():
    assert Changes(tint=20).apply(np.uint8([[[250, 100, 100]]])).tolist() == [[[255, 100, 80]]]


def test_the_occlusion_is_in_the_middle():
    image = noise(4, 8, 3) | 1
    expected = image.copy()
    expected[1:3, 2:6] = 0
    assert np.array_equal(Changes(occlusion=50).apply(image), expected)


def test_a_small_shift_outweighs_a_change_of_object(fashion, metric):
    outweighs = []
    for row in fashion.split.validation[:20]:
        vector = fashion.vectors[row]
        shifted = Changes(shift=3).apply(fashion.dataset.images[row]).ravel()
        other = brute_force(fashion.vectors, fashion.split.train[:2_000], vector, 1, metric)
        outweighs.append(distances(shifted, vector, metric) > other.distances[0])
    assert np.mean(outweighs) >= 0.8
