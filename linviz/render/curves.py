"""Long, noisy curves made fit to draw."""

import numpy as np

from linviz.learn.base.arrays import Floats


def smoothed(values: Floats) -> Floats:
    """A centred moving average. Its window grows with the step, so the first fall stays sharp."""
    steps = np.arange(len(values))
    half = np.minimum(steps // 6, max(10, len(values) // 80))
    start, stop = steps - half, np.minimum(steps + half + 1, len(values))
    sums = np.concatenate([[0], np.cumsum(values)])
    return (sums[stop] - sums[start]) / (stop - start)


def envelope(values: Floats, bins: int) -> tuple[Floats, Floats]:
    """Steps and values of the lowest and the highest point of each bin, so no spike is lost."""
    if len(values) <= 2 * bins:
        return np.arange(len(values), dtype=float), values
    width = -(-len(values) // bins)
    rows = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    ends = np.sort(np.stack([rows.argmin(axis=1), rows.argmax(axis=1)], axis=1), axis=1)
    steps = (ends + width * np.arange(len(rows))[:, None]).ravel()
    return steps.astype(float), values[steps]


def nearest_value(xs: Floats, ys: Floats, x: float) -> tuple[float, float] | None:
    """The measured point that lies nearest to `x`."""
    if not len(xs):
        return None
    at = np.argmin(np.abs(xs - x))
    return float(xs[at]), float(ys[at])
