"""The edges of decision regions: exact while they are straight, and otherwise from samples."""

import numpy as np

from linviz.learn.base.arrays import Floats

_AROUND = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])


def leading_area(table: Floats, label: int, lead: float, outline: Floats) -> Floats:
    """The corners of the part of a convex outline where a class leads all others by over `lead`.

    `table` has a row for each class: its weights on x and y, and its bias.
    """
    corners = outline.tolist()
    for rival in range(len(table)):
        if rival != label:
            a, b, offset = (table[label] - table[rival]).tolist()
            corners = _keep_positive(corners, [a * x + b * y + offset - lead for x, y in corners])
    return np.array(corners).reshape(-1, 2)


def _keep_positive(corners: list[list[float]], values: list[float]) -> list[list[float]]:
    kept = []
    for at, (corner, value) in enumerate(zip(corners, values, strict=True)):
        if (values[at - 1] > 0) != (value > 0):
            back = value / (value - values[at - 1])
            kept.append([c + back * (p - c) for c, p in zip(corner, corners[at - 1], strict=True)])
        if value > 0:
            kept.append(corner)
    return kept


def zero_crossings(field: Floats, xs: Floats, ys: Floats) -> Floats:
    """Segments × 2 ends × (x, y), by marching squares."""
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
