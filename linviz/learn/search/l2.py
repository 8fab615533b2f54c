"""L2 search through the leading principal directions.

Write a centred image as p, its coordinates along orthonormal directions, plus a remainder of
length r. Then x·z ≤ p_x·p_z + r_x·r_z, so ‖x − z‖² ≥ ‖x‖² + ‖z‖² − 2(p_x·p_z + r_x·r_z): one thin
matrix product bounds every distance from below.
"""

import numpy as np

from linviz.learn.arrays import Array, Bytes, Floats, Ints, evenly, pieces
from linviz.learn.search.index import Found, Index, about_smallest, kth
from linviz.learn.work import Report, in_parallel

_DIRECTIONS = 190
_SAMPLE = 1_500
_SLACK = 5e-4
"""The share of a squared length given away to float32 rounding, whose errors are near 1e-6."""
_HOPELESS = 1 / 40
"""Measuring a larger share of the images one by one costs more than the full matrix product."""
_BOUNDS_AT_ONCE = 1 << 23


def _squared_lengths(rows: Floats) -> Floats:
    return np.vecdot(rows, rows)


def _principal_directions(sample: Floats) -> Floats:
    """D × R orthonormal columns near the leading directions. Any would give exact results."""
    count = max(1, min(_DIRECTIONS, sample.shape[1] // 4, len(sample)))
    guess = sample.T @ np.linalg.qr(sample @ sample[:: len(sample) // count][:count].T).Q
    return np.linalg.qr(guess.astype(np.float64)).Q.astype(np.float32)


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

    def _totals(self, rows: Bytes, query: Bytes) -> Ints:
        gaps: Array = rows.astype(np.int16)
        gaps -= query.astype(np.int16)
        gaps *= gaps  # A square that wraps around in 16 signed bits is right when read unsigned.
        narrow = len(query) * 255**2 < 1 << 32
        return gaps.view(np.uint16).sum(axis=1, dtype=np.uint32 if narrow else np.int64)

    def _candidates(self, queries: Bytes, k: int) -> list[Found]:
        centred = self._centred(queries)
        summaries = self._summaries(centred)
        lengths = summaries[:, -1].copy()
        summaries *= -2
        summaries[:, -1] = 1
        bounds = summaries @ self._table.T  # Each lacks its query's squared length.
        sifted = [self._sift(*each, k) for each in zip(queries, bounds, lengths, strict=True)]
        shares = np.array([len(rest) for _, _, rest in sifted]) / len(self._train)
        hard = np.flatnonzero(shares > _HOPELESS)
        if (shares[hard] - _HOPELESS).sum() > 1:  # Worth reading all images once.
            tight = self._full_bounds(centred[hard], bounds[: len(hard)])
            for row, row_bounds in zip(hard, tight, strict=True):
                sifted[row] = self._sift(queries[row], row_bounds, lengths[row], k)
        return [
            (np.concatenate([first, rest]), np.concatenate([measured, self._measure(rest, query)]))
            for query, (first, measured, rest) in zip(queries, sifted, strict=True)
        ]

    def _full_bounds(self, centred: Floats, out: Floats) -> Floats:
        """Brute force in float32, for noise-like images: only rounding is left to refine."""
        doubled = -2 * centred
        for piece in pieces(len(self._train), centred.shape[1], 1 << 21):
            rows = self._centred(self._vectors[self._train[piece]])
            out[:, piece] = doubled @ rows.T + self._table[piece, -1]
        return out

    def _sift(self, query: Bytes, bounds: Floats, length: float, k: int) -> tuple[Ints, Ints, Ints]:
        """Some promising images, their totals, and the others that those do not rule out."""
        first = about_smallest(bounds, 2 * k + 4)
        measured = self._measure(first, query)
        bounds[first] = np.inf
        limit = np.float32(kth(measured, k) * (1 + 1e-6) - length)
        return first, measured, np.flatnonzero(bounds <= limit)
