"""Finding copies: images that are far nearer to one other image than to the rest."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints, evenly, pieces
from linviz.learn.base.work import Report, in_parallel, silent, stage
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Predictions
from linviz.learn.evaluate.scoring import Score, score
from linviz.learn.features.base import pooling
from linviz.learn.features.hog import Hog
from linviz.learn.survey.maps import sample_of

MOST_AUDITED = 100_000
LIKELY = 0.6
"""Below this distance, a pair is more likely than not to be a copy."""
_RIVAL = 20
_DIRECTIONS = 160
_THUMBNAIL, _THUMBNAIL_WEIGHT = 8, 0.6


@dataclass(frozen=True)
class Pair:
    image: int
    other: int
    distance: float
    """As a share of the distance to the image's 20th nearest. 0 only for the same pixels."""


def find_duplicates(problem: Problem, on_test: bool = False, report: Report = silent) -> list[Pair]:
    """Each image with its nearest other, the likeliest copies first.

    Either test images are compared with training images, or the training and validation images
    with one another.
    """
    images, split = problem.dataset.images, problem.split
    if on_test:
        asked, among = (
            evenly(split.held_out("test"), MOST_AUDITED),
            evenly(split.train, MOST_AUDITED),
        )
    else:
        asked = among = sample_of(problem, MOST_AUDITED)
    if len(among) < 2 - on_test:
        return []
    rows = np.concatenate([among, asked]) if on_test else among
    described = _describe(images, rows, among, stage(report, 0, 0.3))
    nearest, ratios = _nearest(
        described[-len(asked) :], described[: len(among)], not on_test, stage(report, 0.3, 1)
    )
    pairs: dict[tuple[int, int], float] = {}
    for image, other, ratio in zip(
        asked.tolist(), among[nearest].tolist(), ratios.tolist(), strict=True
    ):
        distance = 0.0 if np.array_equal(images[image], images[other]) else max(ratio, 1e-4)
        key = (image, other) if on_test else (max(image, other), min(image, other))
        pairs[key] = min(distance, pairs.get(key, distance))
    return sorted((Pair(*key, far) for key, far in pairs.items()), key=lambda pair: pair.distance)


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _describe(images: Bytes, rows: Ints, among: Ints, report: Report) -> Floats:
    """Unit vectors of edges and rough colours, which survive rescaling and a change of contrast."""
    _, height, width, channels = images.shape
    hog = Hog((height, width, channels))
    down, across = (pooling(min(_THUMBNAIL, side), side) for side in (height, width))
    down, across = (weights / weights.sum(axis=1, keepdims=True) for weights in (down, across))
    sample = evenly(among, min(2_000, (1 << 23) // images[0].size + 1))
    mean = hog.encode_all(images[sample]).mean(axis=0, dtype=np.float32)

    def describe(part: Ints) -> Floats:
        small = (down @ images[part].transpose(0, 3, 1, 2) @ across.T).reshape(len(part), -1)
        colours = _THUMBNAIL_WEIGHT * _unit(small - small.mean(axis=1, keepdims=True))
        return np.hstack([_unit(hog.encode(images[part]) - mean), colours])

    def in_parts(chosen: Ints) -> list[Ints]:
        return [chosen[part] for part in pieces(len(chosen), images[0].size, 1 << 18)]

    basis = None
    if len(among) > 2_000:  # A large set is compared along its main directions, for speed.
        some = np.concatenate(in_parallel(describe, in_parts(evenly(among, 2_000))))
        basis = np.linalg.eigh(some.T @ some)[1][:, -_DIRECTIONS:].copy()
    parts = in_parallel(
        lambda part: _unit(describe(part) if basis is None else describe(part) @ basis),
        in_parts(rows),
        report,
        "Describing the images",
    )
    return np.concatenate(parts)


def _nearest(asked: Floats, among: Floats, same: bool, report: Report) -> tuple[Ints, Floats]:
    """The nearest of `among`, and its distance as a share of the rival's."""
    depth = max(1, len(among) // 1_000)
    rank = min(_RIVAL, len(among) - same)

    def compare(part: slice) -> tuple[Ints, Floats]:
        cosines = asked[part] @ among.T
        own = np.arange(len(cosines))
        if same:
            cosines[own, own + part.start] = -np.inf
        nearest = cosines.argmax(axis=1)
        # The rival is sought among the best of 1,000 groups, which is quicker and nearly the same.
        groups = cosines[:, : len(among) // depth * depth].reshape(len(own), depth, -1).max(axis=1)
        rival = np.partition(groups, -rank, axis=1)[:, -rank]
        gaps = np.maximum(1 - np.stack([cosines[own, nearest], rival]), 1e-7)
        return nearest, np.sqrt(gaps[0] / gaps[1])

    parts = pieces(len(asked), len(among), 1 << 23)
    nearest, ratios = zip(*in_parallel(compare, parts, report, "Comparing the images"), strict=True)
    return np.concatenate(nearest), np.concatenate(ratios)


def crossing(problem: Problem, pairs: list[Pair]) -> Ints:
    """The held-out images that these pairs join to a training image."""
    ends = np.array([(pair.image, pair.other) for pair in pairs], np.intp).reshape(-1, 2)
    trained = np.isin(ends, problem.split.train)
    return np.unique(ends[~trained & trained[:, ::-1]])


def score_without(found: Predictions, images: Ints) -> Score | None:
    kept = ~np.isin(found.rows, images)
    return score(found.predicted[kept], found.labels[kept]) if kept.any() else None
