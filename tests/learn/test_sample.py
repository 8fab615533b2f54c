"""A sample of a split never moves an image to another part."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linviz.learn.data.dataset import PARTS, TEST, TRAIN, VALIDATION
from linviz.learn.data.roster import Roster
from linviz.learn.data.sample import samples_of, with_sample
from linviz.learn.data.split import SplitSettings


def roster_of(count, origins):
    """Four classes of the same size, listed class by class."""
    labels, origin = np.arange(count) * 4 // count, np.resize(origins, count)
    return Roster(np.arange(count), np.zeros(0), labels, origin)


@given(
    st.integers(40, 4_000),
    st.sampled_from([[TRAIN], [TRAIN, TEST], [TRAIN, VALIDATION], [TRAIN, VALIDATION, TEST]]),
    st.booleans(),
    st.integers(0, 9),
)
def test_samples_lie_within_their_parts_with_the_classes_in_proportion(
    count, origins, ordered, seed
):
    roster = roster_of(count, origins)
    whole = roster.split(SplitSettings(seed=seed, ordered=ordered))
    shares = np.bincount(roster.labels[whole.train], minlength=4) / len(whole.train)
    samples = list(samples_of(whole, roster, []))
    assert samples
    for sample in samples:
        meant = with_sample(roster, sample).split(sample.settings)
        for name, size in zip(PARTS, sample.settings.sizes, strict=True):
            assert np.array_equal(meant.part(name), sample.part(name))
            assert len(set(sample.part(name)) & set(whole.part(name))) == size
        counts = np.bincount(roster.labels[sample.train], minlength=4)
        assert np.abs(counts - shares * len(sample.train)).max() <= 3


def test_only_a_test_part_with_its_own_files_is_made_smaller():
    for origins, size in (([TRAIN, TEST], 500), ([TRAIN], 800)):
        roster = roster_of(4_000, origins)
        assert len(next(samples_of(roster.split(SplitSettings()), roster, [])).test) == size


def test_settings_that_a_run_refers_to_keep_their_meaning():
    roster = roster_of(400, [TRAIN])
    whole = roster.split(SplitSettings(ordered=True))
    first, second, *_ = samples_of(whole, roster, [])
    assert next(samples_of(whole, roster, [first.settings])).settings == second.settings
