"""The plane's sets of points, and the features (terms) that can be made of their coordinates."""

import numpy as np

from linviz.learn.base.arrays import Floats, Ints

EXTENT = 3.0
"""Points lie within this distance of both axes."""
MAX_POINTS = 300
SHAPES = ("blobs", "overlapping", "xor", "ring", "spiral", "multimodal")
TERMS = {"plain": ("x", "y"), "polar": ("r", "θ"), "quadratic": ("x", "y", "x²", "xy", "y²")}
STEPS_PER_UNIT = 100
"""Coordinates are whole hundredths, so that ties in distance are exact, as between images."""
_PER_CLASS = 24
_PER_ARM = 40
"""A spiral's arms are long, and need more points to be seen as arms."""


def snap(points: Floats) -> Floats:
    """Move points inside the plane, and round them to hundredths."""
    return np.rint(np.clip(points, -EXTENT, EXTENT) * STEPS_PER_UNIT) / STEPS_PER_UNIT


def make_points(shape: str, classes: int, seed: int) -> tuple[Floats, Ints]:
    random = np.random.RandomState(seed)
    labels = np.repeat(np.arange(classes), _PER_ARM if shape == "spiral" else _PER_CLASS)
    count, turn = len(labels), random.uniform(0, 2 * np.pi)
    mode = np.arange(count) % 2
    angle: Floats
    if shape == "ring":
        radius = 0.45 + 2.2 * labels / (classes - 1)
        angle = turn + 2 * np.pi * (np.arange(count) + random.uniform(size=count)) / _PER_CLASS
        noise = 0.32 / classes
    elif shape == "spiral":  # With more arms each winds less, so that they stay as far apart.
        along = np.arange(count) % _PER_ARM / (_PER_ARM - 1)
        radius, noise = 0.4 + 2.35 * along, 0.05
        angle = turn + 2 * np.pi * (labels + 2.2 * along) / classes
    elif shape == "xor":  # Each class holds two opposite wedges.
        radius = random.uniform(1.3, 2.5, count)
        angle, noise = np.pi * (mode + (labels + 0.5) / classes), 0.6 / classes
    elif shape == "multimodal":  # Two clusters a class, and another class between any two.
        places = labels + classes * mode
        radius = random.uniform(1.2, 2.5, 2 * classes)[places]
        angle, noise = turn + np.pi * places / classes, 0.2
    else:
        radius = np.full(count, 1.8 if shape == "blobs" else 1.0)
        angle = turn + 2 * np.pi * labels / classes
        noise = 0.55 - 0.05 * classes if shape == "blobs" else 0.8
    centres = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return snap(centres + noise * random.standard_normal((count, 2))), labels


def lift(points: Floats, terms: str) -> Floats:
    """The classifier's input for each point (… × 2): its coordinates, or terms made from them."""
    x, y = points[..., 0], points[..., 1]
    if terms == "polar":
        return np.stack([np.hypot(x, y), np.arctan2(y, x)], axis=-1)
    if terms == "quadratic":
        return np.stack([x, y, x * x, x * y, y * y], axis=-1)
    return points
