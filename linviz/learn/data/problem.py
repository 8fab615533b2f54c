"""A data set, split and represented: all that a classifier is given."""

from dataclasses import dataclass, field

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints, evenly
from linviz.learn.base.work import Report, one_blas_thread, silent, stage
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.split import Split, SplitSettings, make_split
from linviz.learn.fast.search import Index, build_index
from linviz.learn.features import Representation, encode_all, fit_representation
from linviz.learn.knn import Neighbours, nearest
from linviz.learn.preprocess import Moments, Scaler, class_means, moments

_SPREAD_SAMPLE = 600


@dataclass(frozen=True)
class Spread:
    """How large the preprocessed inputs x are, which sets the scale of every default."""

    length: float
    """The mean of ‖x‖²."""
    reach: float
    """The mean of (u·x)² along the direction u where it is largest."""
    variance: float
    """The same about the mean of x: the variance along the first principal direction."""


@dataclass(eq=False)
class _Derived:
    """What has been worked out from the training split so far."""

    moments: Moments | None = None
    class_means: Floats | None = None
    spreads: dict[str, Spread] = field(default_factory=dict)
    indexes: dict[str, Index] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Problem:
    """Safe to share between threads: at worst, two of them work the same statistic out twice."""

    dataset: Dataset
    split: Split
    representation: Representation
    vectors: Bytes
    """N × D, one row for each image of the data set."""
    _derived: _Derived = field(default_factory=_Derived, repr=False)

    @property
    def labels(self) -> Ints:
        return self.dataset.labels

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    def scaler(self, preprocessing: str, report: Report = silent) -> Scaler:
        if self._derived.moments is None:
            self._derived.moments = moments(self.vectors, self.split.train, report)
        return self._derived.moments.scaler(preprocessing)

    def spread(self, preprocessing: str) -> Spread:
        if preprocessing not in self._derived.spreads:
            most = min(_SPREAD_SAMPLE, (1 << 23) // self.vectors.shape[1] + 1)
            x = self.scaler(preprocessing).apply(self.vectors[evenly(self.split.train, most)])
            with one_blas_thread():
                self._derived.spreads[preprocessing] = Spread(
                    float(np.vecdot(x, x).mean()), _largest(x), _largest(x - x.mean(axis=0))
                )
        return self._derived.spreads[preprocessing]

    def class_means(self, report: Report = silent) -> Floats:
        if self._derived.class_means is None:
            self._derived.class_means = class_means(
                self.dataset.images, self.labels, self.split.train, len(self.classes), report
            )
        return self._derived.class_means

    @property
    def has_class_means(self) -> bool:
        return self._derived.class_means is not None

    def index(self, metric: str, report: Report = silent) -> Index:
        if metric not in self._derived.indexes:
            self._derived.indexes[metric] = build_index(
                self.vectors, self.split.train, self.representation.layout, metric, report
            )
        return self._derived.indexes[metric]

    def nearest(self, vector: Bytes, k: int, metric: str) -> Neighbours:
        """One query's neighbours. Without an index yet, brute force is quicker than building it."""
        if metric not in self._derived.indexes:
            return nearest(self.vectors, self.split.train, vector, k, metric)
        found = self.index(metric).search(vector[None], k)
        return Neighbours(found.indices[0], found.totals[0])


def _largest(x: Floats) -> float:
    """The largest eigenvalue of xᵀx / N, by power iteration."""
    direction = x[np.argmax(np.vecdot(x, x))].astype(np.float64)
    size = float(np.linalg.norm(direction))
    for _ in range(8):
        if size == 0:
            break
        direction = ((x @ (direction / size).astype(np.float32)) @ x).astype(np.float64) / len(x)
        size = float(np.linalg.norm(direction))
    return size


def make_problem(
    dataset: Dataset,
    settings: SplitSettings | None = None,
    features: str = "pixels",
    report: Report = silent,
) -> Problem:
    split = make_split(dataset, settings or SplitSettings())
    representation = fit_representation(
        features, dataset.images, split.train, split.settings.seed, stage(report, 0, 0.15)
    )
    vectors = encode_all(representation, dataset.images, stage(report, 0.15, 1))
    return Problem(dataset, split, representation, vectors)
