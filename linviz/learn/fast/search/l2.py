"""L2 search through the leading principal directions.

Write a centred image as p, its coordinates along orthonormal directions, plus a remainder of
length r. Then x·z ≤ p_x·p_z + r_x·r_z, so ‖x − z‖² ≥ ‖x‖² + ‖z‖² − 2(p_x·p_z + r_x·r_z): one thin
matrix product bounds every distance from below.
"""

from itertools import pairwise

import numpy as np

from linviz.learn.base.arrays import Array, Bytes, Floats, Ints, evenly, pieces
from linviz.learn.base.work import Report, in_parallel
from linviz.learn.fast.search.index import Candidates, Index

_DIRECTIONS = 254
_SAMPLE = 2_000
_SLACK = 5e-4
"""Bounds are loosened by this share of a squared length, to cover float32 errors near 1e-6."""
_MOST_MEASURED = 1 / 40
"""Measuring a larger share of the images one by one costs more than the full matrix product."""
_BOUNDS_AT_ONCE = 1 << 23


def _squared_lengths(rows: Floats) -> Floats:
    return np.vecdot(rows, rows)


def _principal_directions(sample: Floats) -> Floats:
    """D × R orthonormal columns near the leading directions. Poorer ones only cost time."""
    count = max(1, min(_DIRECTIONS, sample.shape[1] // 4, len(sample)))
    guess = sample.T @ np.linalg.qr(sample @ sample[:: len(sample) // count][:count].T).Q
    return np.linalg.qr(guess.astype(np.float64)).Q.astype(np.float32)


def _among_smallest(values: Floats, count: int) -> Ints:
    """For each row, `count` different positions with small values, or all if there are fewer."""
    count = min(count, values.shape[1])
    depth = max(1, min(32, values.shape[1] // (16 * count)))
    width = values.shape[1] // depth
    stacked = values[:, : depth * width].reshape(len(values), depth, width)
    columns = np.argpartition(stacked.min(axis=1), count - 1)[:, :count]
    return np.take_along_axis(stacked, columns[:, None], axis=2).argmin(axis=1) * width + columns


class L2Index(Index):
    def __init__(self, vectors: Bytes, train: Ints, report: Report) -> None:
        super().__init__(vectors, train)
        self.block_size = int(np.clip(_BOUNDS_AT_ONCE // len(train), 16, 256))
        sample = vectors[evenly(train, min(_SAMPLE, (1 << 24) // vectors.shape[1] + 1))]
        # In whole numbers, so that centring is exact.
        self._centre = sample.mean(axis=0).round().astype(np.float32)
        self._directions = _principal_directions(self._centred(sample))
        self._table = np.empty((len(train), self._directions.shape[1] + 2), np.float32)

        def fill(piece: slice) -> None:
            self._table[piece] = self._summaries(self._centred(vectors[train[piece]]))

        in_parallel(fill, pieces(len(train), vectors.shape[1], 1 << 21), report, "Indexing")

    def _to_distances(self, sums: Ints) -> Floats:
        return np.sqrt(sums)

    def _centred(self, rows: Bytes) -> Floats:
        centred = rows.astype(np.float32)
        centred -= self._centre
        return centred

    def _summaries(self, centred: Floats) -> Floats:
        """Rows of p, r (rounded up) and the squared length (rounded down)."""
        along = centred @ self._directions
        length = _squared_lengths(centred)
        remainder = np.sqrt(np.maximum(length * (1 + _SLACK) - _squared_lengths(along), 0))
        return np.column_stack([along, remainder, length * (1 - _SLACK)])

    def _candidates(self, queries: Bytes, k: int) -> list[Candidates]:
        """Each step handles all the queries at once, because many small NumPy calls would keep
        the threads waiting for Python's global lock.
        """
        centred, count = self._centred(queries), len(self._train)
        summaries = self._summaries(centred)
        lengths = summaries[:, -1].copy()
        summaries *= -2
        summaries[:, -1] = 1
        bounds = summaries @ self._table.T  # Each lacks its query's squared length.
        first, measured, left = self._sift(queries, bounds, lengths, k)
        if np.count_nonzero(left) > count * (1 + _MOST_MEASURED * len(queries)):
            self._tighten(centred, bounds)
            first, measured, left = self._sift(queries, bounds, lengths, k)
        whose, rest = np.divmod(np.flatnonzero(left), count)
        squares = self._measure(queries, whose, rest)
        ends = np.searchsorted(whose, np.arange(len(queries) + 1)).tolist()
        return [
            (np.append(first[row], rest[start:end]), np.append(measured[row], squares[start:end]))
            for row, (start, end) in enumerate(pairwise(ends))
        ]

    def _sift(
        self, queries: Bytes, bounds: Floats, lengths: Floats, k: int
    ) -> tuple[Ints, Ints, Array]:
        """Likely neighbours, their squared distances, and which other images may be as near."""
        first, rows = _among_smallest(bounds, 2 * k + 4), np.arange(len(queries))
        whose = np.repeat(rows, first.shape[1])
        measured = self._measure(queries, whose, first.ravel()).reshape(first.shape)
        limits = np.sort(measured)[:, k - 1] * (1 + 1e-6) - lengths
        left = bounds <= limits.astype(np.float32)[:, None]
        left[rows[:, None], first] = False
        return first, measured, left

    def _tighten(self, centred: Floats, bounds: Floats) -> None:
        """Replace the bounds by float32 distances, when they rule out too little, as on noise."""
        doubled = -2 * centred
        for piece in pieces(len(self._train), centred.shape[1], 1 << 21):
            rows = self._centred(self._vectors[self._train[piece]])
            bounds[:, piece] = doubled @ rows.T + self._table[piece, -1]

    def _measure(self, queries: Bytes, whose: Ints, positions: Ints) -> Ints:
        """The exact squared distance from `queries[whose[i]]` to the image at `positions[i]`."""
        squares, rows = np.empty(len(positions), np.int64), self._train[positions]
        wide = np.uint32 if queries.shape[1] * 255**2 < 1 << 32 else np.int64
        for piece in pieces(len(rows), queries.shape[1], 1 << 18):
            one, other = self._vectors.take(rows[piece], axis=0), queries.take(whose[piece], axis=0)
            gaps = np.subtract(one, other, dtype=np.int16)
            gaps *= gaps  # This may wrap around, but it is right when read as unsigned.
            squares[piece] = gaps.view(np.uint16).sum(axis=1, dtype=wide)
        return squares
