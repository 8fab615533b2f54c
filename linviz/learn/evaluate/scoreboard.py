"""Results side by side, and the account of how often the test set was consulted."""

from dataclasses import dataclass, field

import numpy as np

from linviz.learn.base.arrays import Array
from linviz.learn.data.split import Split, SplitSettings
from linviz.learn.evaluate.scoring import Score


@dataclass(eq=False)
class Result:
    """One finished classifier: a run, or kNN with a metric and k."""

    split: SplitSettings
    features: str
    validation: Score | None
    fit_seconds: float
    predict_seconds: float
    """The time to classify one image."""
    stored: int
    """How many numbers the classifier keeps."""
    run: int | None = None
    """The run's number, or None for kNN."""
    metric: str = ""
    k: int = 0
    test: Score | None = None
    predates_data: bool = False
    """Whether the images have changed since it was scored."""

    @property
    def key(self) -> tuple[object, ...]:
        return self.split, self.features, self.run, self.metric, self.k, self.predates_data


@dataclass(frozen=True)
class Exposure:
    """What a change of split would do to the secrecy of the test set."""

    released: int
    """Test images that would become training or validation images."""
    known: int
    """Images that have been shown or trained on, and would become test images."""
    old_size: int
    new_size: int

    def __bool__(self) -> bool:
        return bool(self.released or self.known)


def exposure(old: Split, new: Split, seen: Array) -> Exposure:
    """`seen` marks each image that has been shown or trained on."""
    released = np.isin(old.test, new.development).sum()
    known = seen[np.setdiff1d(new.test, old.test)].sum()
    return Exposure(int(released), int(known), len(old.test), len(new.test))


@dataclass(eq=False)
class Scoreboard:
    results: list[Result] = field(default_factory=list)
    looks: int = 0
    """How many times the test set has been scored or opened."""
    tested: int = 0
    """How many different classifiers have been scored on it."""
    choices_after_look: int = 0
    """Runs and searches started since the first look."""
    spoiled: bool = False
    """Whether a test score has followed such a choice."""

    def add(self, result: Result) -> Result:
        """Enter a result, unless the same classifier is there already."""
        known = next((other for other in self.results if other.key == result.key), None)
        if known is None:
            self.results.append(result)
        return known or result

    def note_choice(self) -> None:
        if self.looks:
            self.choices_after_look += 1

    def note_test(self, result: Result, score: Score) -> None:
        if result.test is None:
            self.tested += 1
            self.spoiled = self.spoiled or self.choices_after_look > 0
        result.test = score
        self.looks += 1
