"""Many points as one picture, which is far quicker than painting each."""

import numpy as np

from linviz.learn.base.arrays import Array, Floats, Ints


def stamp(canvas: Array, places: Floats, colours: Array, radius: int, cross: bool = False) -> None:
    """Draws a dot or a cross at each place (x, y) that is wholly on the canvas, the last on top."""
    height, width = canvas.shape
    x, y = np.rint(places.T.clip(-1e6, 1e6)).astype(np.intp)
    inside = (x >= radius) & (x < width - radius) & (y >= radius) & (y < height - radius)
    down, across = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    shape = abs(down) == abs(across) if cross else down**2 + across**2 <= radius**2 + radius / 2
    pixels = (y * width + x)[inside, None] + (down * width + across)[shape]
    canvas.reshape(-1)[pixels] = colours[inside, None]


def spaced(places: Floats, side: float) -> Ints:
    """The positions of places for squares of this side that do not overlap. Earlier ones win."""
    x, y = np.floor(places.T / side).astype(np.int64)
    firsts = np.sort(np.unique((x << 32) + y, return_index=True)[1])
    free = np.ones(len(firsts), bool)
    across, down = places[firsts].T
    for at in range(len(firsts)):
        if free[at]:
            later = slice(at + 1, None)
            free[later] &= (abs(across[later] - across[at]) >= side) | (
                abs(down[later] - down[at]) >= side
            )
    return firsts[free]
