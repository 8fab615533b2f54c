"""Where a sampled function crosses zero, as line segments (marching squares)."""

import numpy as np

from linviz.learn.arrays import Floats

_AROUND = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])


def zero_crossings(field: Floats, xs: Floats, ys: Floats) -> Floats:
    """Segments × 2 ends × (x, y). Exact where the function is linear."""
    inside = field > 0
    corner = inside[:-1, :-1]
    mixed = (corner != inside[:-1, 1:]) | (corner != inside[1:, 1:]) | (corner != inside[1:, :-1])
    rows, columns = (at[:, None] + _AROUND[:, axis] for axis, at in enumerate(np.nonzero(mixed)))
    values, places = field[rows, columns], np.stack([xs[columns], ys[rows]], axis=-1)
    # Going round a cell, the sign changes an even number of times, so the crossings pair up.
    cell, edge = np.nonzero((values[:, :-1] > 0) != (values[:, 1:] > 0))
    before, after = values[cell, edge], values[cell, edge + 1]
    along = (before / (before - after))[:, None]
    return (places[cell, edge] * (1 - along) + places[cell, edge + 1] * along).reshape(-1, 2, 2)
