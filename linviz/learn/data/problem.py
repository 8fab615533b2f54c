"""A data set with its split and its features: all that a classifier is given."""

from dataclasses import dataclass, field

from linviz.learn.base.arrays import Bytes, Floats, Ints, evenly
from linviz.learn.base.errors import require_choice
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.encoding import Encoder, Encoding, encode_dataset
from linviz.learn.data.split import Split, SplitSettings, make_split
from linviz.learn.data.spread import Spread, spread_of
from linviz.learn.fast.search import Index, build_index
from linviz.learn.fast.search.neighbours import Neighbours, brute_force
from linviz.learn.fast.statistics import class_means, moments_of
from linviz.learn.features.base import Representation
from linviz.learn.preprocess import Moments, Scaler, make_scaler
from linviz.learn.registry.representations import REPRESENTATIONS

_SPREAD_SAMPLE = 600


@dataclass(eq=False)
class _Cache:
    """What has been computed from the training split so far."""

    moments: Moments | None = None
    class_means: Floats | None = None
    spreads: dict[str, Spread] = field(default_factory=dict)
    indexes: dict[str, Index] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Problem:
    """Safe to share between threads: at worst, two of them compute the same statistic twice."""

    dataset: Dataset
    split: Split
    encoding: Encoding
    _cache: _Cache = field(default_factory=_Cache, repr=False)

    @property
    def representation(self) -> Representation:
        return self.encoding.representation

    @property
    def vectors(self) -> Bytes:
        """N × D. Ask `encoding.prepare` for any row outside the training and validation splits."""
        return self.encoding.vectors

    @property
    def labels(self) -> Ints:
        return self.dataset.labels

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    def scaler(self, preprocessing: str, report: Report = silent) -> Scaler:
        if self._cache.moments is None:
            self._cache.moments = moments_of(self.vectors, self.split.train, report)
        return make_scaler(preprocessing, self._cache.moments)

    def spread(self, preprocessing: str) -> Spread:
        if preprocessing not in self._cache.spreads:
            most = min(_SPREAD_SAMPLE, (1 << 23) // self.vectors.shape[1] + 1)
            X = self.scaler(preprocessing).apply(self.vectors[evenly(self.split.train, most)])
            self._cache.spreads[preprocessing] = spread_of(X)
        return self._cache.spreads[preprocessing]

    def class_means(self, report: Report = silent) -> Floats:
        if self._cache.class_means is None:
            self._cache.class_means = class_means(
                self.dataset.images, self.labels, self.split.train, len(self.classes), report
            )
        return self._cache.class_means

    @property
    def has_class_means(self) -> bool:
        return self._cache.class_means is not None

    def index(self, metric: str, report: Report = silent) -> Index:
        if metric not in self._cache.indexes:
            self._cache.indexes[metric] = build_index(
                self.vectors, self.split.train, self.representation.layout, metric, report
            )
        return self._cache.indexes[metric]

    def nearest(self, vector: Bytes, k: int, metric: str) -> Neighbours:
        """One query's neighbours. For one query, brute force is quicker than building an index."""
        if metric not in self._cache.indexes:
            return brute_force(self.vectors, self.split.train, vector, k, metric)
        found = self.index(metric).search(vector[None], k)
        return Neighbours(found.indices[0], found.distances[0])


def make_problem(
    dataset: Dataset,
    split: SplitSettings | Split | None = None,
    features: str | Representation = "pixels",
    report: Report = silent,
    encode: Encoder = encode_dataset,
) -> Problem:
    """Split a data set, fit the features on its training images, and encode its images.

    `split` may have been made already, and `features` may have been fitted already.
    """
    if not isinstance(split, Split):
        split = make_split(dataset, split or SplitSettings())
    if isinstance(features, str):
        require_choice("The features", features, REPRESENTATIONS)
        features = REPRESENTATIONS[features].make.fit(
            dataset.images, split.train, split.settings.seed, stage(report, 0, 0.15)
        )
    encoding = encode(features, dataset, stage(report, 0.15, 1))
    encoding.prepare(split.development, report)
    return Problem(dataset, split, encoding)
