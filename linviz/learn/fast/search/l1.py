"""L1 search through a pyramid of block averages.

Within a block of pixels, |Σx − Σz| ≤ Σ|x − z|, so the L1 distance between block sums never
exceeds the true one. Coarse blocks rule out most images, and finer ones most of the remainder.
All of it is integer arithmetic, through |a − b| = 2·max(a, b) − a − b, which cannot wrap around.
"""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Ints, Shape, pieces
from linviz.learn.base.work import Report, in_parallel
from linviz.learn.fast.search.index import Candidates, Index

_COARSEST = 64
"""Blocks double in size until an image has at most this many values."""
_TILE = 1024
_USELESS_ABOVE = 0.9
"""A level is skipped if, on a sample, more than this share of the images get past it."""


def _sum_type(count: int) -> type[np.uint16] | type[np.uint32]:
    """The narrowest type that holds a sum of so many bytes, which is the fastest."""
    return np.uint16 if count <= 257 else np.uint32


def row_sums(rows: Bytes) -> Ints:
    return rows.sum(axis=1, dtype=_sum_type(rows.shape[1])).astype(np.int64)


def _kth(values: Array, k: int) -> Array:
    """The kth smallest value, or the largest if there are fewer."""
    position = min(k, len(values)) - 1
    return np.partition(values, position)[position]


def _about_smallest(values: Array, count: int) -> Ints:
    """The positions of at least the `count` smallest values, without sorting them all."""
    groups = max(1, min(32, len(values) // (8 * count)))
    minima = values[: len(values) // groups * groups].reshape(groups, -1).min(axis=0)
    return np.flatnonzero(values <= _kth(minima, count))


def _halve(sums: Array) -> Array:
    """Add up 2 × 2 blocks of N × C × H × W. An odd edge keeps its smaller blocks."""
    for axis in (2, 3):
        line = np.moveaxis(sums, axis, 0)
        halved = line[::2].copy(order="K")
        halved[: len(line) // 2] += line[1::2]
        sums = np.moveaxis(halved, 0, axis)
    return sums


@dataclass(frozen=True)
class _Level:
    """The training images at one block size. `area` is the number of pixels in a block."""

    area: int
    means: Bytes
    """Each block's sum divided by `area`, rounded down."""
    sums: Ints

    def bound(self, maxima: Ints, sums: Ints, query: Bytes) -> Ints:
        """A lower bound on each distance, from `maxima`: Σ max(image's mean, query's mean).

        The means were rounded down, so up to `area` − 1 is taken off for each block.
        """
        between_means = 2 * maxima - sums - int(query.sum())
        return self.area * between_means - (self.area - 1) * len(query)

    def bounds(self, positions: Ints, query: Bytes) -> Ints:
        maxima = np.empty(len(positions), np.int64)
        for piece in pieces(len(positions), len(query), 1 << 18):
            rows = self.means.take(positions[piece], axis=0)
            maxima[piece] = row_sums(np.maximum(rows, query, out=rows))
        return self.bound(maxima, self.sums[positions], query)


class L1Index(Index):
    block_size = 32

    def __init__(self, vectors: Bytes, train: Ints, layout: Shape, report: Report) -> None:
        super().__init__(vectors, train)
        self._layout = layout
        sample = self._pyramid(vectors[:0])
        means = [np.empty((len(train), level.shape[1]), np.uint8) for _, level in sample]
        sums = np.empty((len(sample), len(train)), np.int64)

        def fill(piece: slice) -> None:
            for depth, (_, level) in enumerate(self._pyramid(vectors[train[piece]])):
                means[depth][piece], sums[depth, piece] = level, row_sums(level)

        in_parallel(fill, pieces(len(train), vectors.shape[1], 1 << 20), report, "Indexing")
        self._levels = [_Level(area, means[i], sums[i]) for i, (area, _) in enumerate(sample)]
        padded = np.pad(means[0], ((0, -len(train) % _TILE), (0, 0)))
        self._tiles = padded.reshape(-1, _TILE, padded.shape[1]).swapaxes(1, 2).copy()

    def _pyramid(self, rows: Bytes) -> list[tuple[int, Bytes]]:
        """Block areas and block means, coarsest first."""
        sums = rows.reshape(-1, *self._layout).transpose(0, 3, 1, 2).astype(np.uint16, order="C")
        levels: list[tuple[int, Bytes]] = []
        shift = 0
        while not levels or (levels[0][1].shape[1] > _COARSEST and max(sums.shape[2:]) > 1):
            shift += sum(side > 1 for side in sums.shape[2:])
            sums = _halve(sums.astype(np.uint32) if shift > 8 else sums)
            means = (sums >> shift).astype(np.uint8).reshape(len(rows), np.prod(sums.shape[1:]))
            levels.insert(0, (1 << shift, means))
        return levels

    def _measure(self, query: Bytes, positions: Ints) -> Ints:
        """The exact distances."""
        distances = np.empty(len(positions), np.int64)
        for piece in pieces(len(positions), len(query), 1 << 18):
            rows = self._vectors.take(self._train[positions[piece]], axis=0)
            low = np.minimum(rows, query)
            np.maximum(rows, query, out=rows)
            distances[piece] = row_sums(np.subtract(rows, low, out=rows))
        return distances

    def _candidates(self, queries: Bytes, k: int) -> list[Candidates]:
        pyramid = [means for _, means in self._pyramid(queries)]
        return [
            self._candidates_for(query, [means[row] for means in pyramid], k)
            for row, query in enumerate(queries)
        ]

    def _coarse_bounds(self, query: Bytes) -> Ints:
        """Every image's bound. The tiles hold one block mean a row and one image a column, and
        the query is repeated to the same shape, which lets NumPy use vector instructions.
        """
        level, repeated = self._levels[0], np.repeat(query[:, None], _TILE, axis=1)
        maxima = np.empty((len(self._tiles), _TILE), _sum_type(len(query)))
        for piece in pieces(len(maxima), repeated.size, 1 << 22):
            greater = np.maximum(self._tiles[piece], repeated)
            greater.sum(axis=1, dtype=maxima.dtype, out=maxima[piece])
        return level.bound(maxima.ravel()[: len(level.sums)].astype(np.int64), level.sums, query)

    def _candidates_for(self, query: Bytes, means: list[Bytes], k: int) -> Candidates:
        coarse = self._coarse_bounds(means[0])
        finer = list(zip(self._levels[1:], means[1:], strict=True))
        # Measure a few promising images. The true kth distance is at most the kth of theirs.
        first = _about_smallest(coarse, 10 * k + 100)
        for level, mean in finer:
            bounds = level.bounds(first, mean)
            first = first[bounds <= _kth(bounds, max(2 * k, len(first) // 3))]
        measured = self._measure(query, first)
        limit = _kth(measured, k)
        coarse[first] = limit + 1
        rest = np.flatnonzero(coarse <= limit)
        for level, mean in finer:
            if len(rest) > len(coarse) // 2:
                probe = level.bounds(rest[:: max(1, len(rest) // 64)], mean)
                if (probe <= limit).mean() > _USELESS_ABOVE:
                    continue
            rest = rest[level.bounds(rest, mean) <= limit]
        return np.concatenate([first, rest]), np.concatenate([measured, self._measure(query, rest)])
