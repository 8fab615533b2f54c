"""Results side by side, and the account of how often the test set was consulted."""

from dataclasses import dataclass, field

from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoring import Score


@dataclass(eq=False)
class Result:
    """One finished classifier: a linear run, or kNN with a metric and k."""

    split: SplitSettings
    features: str
    validation: Score | None
    fit_seconds: float
    predict_seconds: float
    """For each image."""
    stored: int
    """How many numbers the classifier keeps."""
    run: int | None = None
    """The run's number, for a linear classifier."""
    metric: str = ""
    k: int = 0
    test: Score | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return self.split, self.features, self.run, self.metric, self.k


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

    def verdict(self) -> tuple[str, bool]:
        """What the looks mean for the test score, and whether that is a warning."""
        if not self.looks:
            return "The test set is untouched. Choose on validation, then score it once.", False
        count = "1 look" if self.looks == 1 else f"{self.looks} looks"
        opening = f"{count} at the test set"
        if self.spoiled:
            return (
                f"{opening}, and settings were chosen after the first. What you saw may have "
                "steered them, so the later test scores are no longer an honest estimate."
            ), True
        if self.choices_after_look:
            return (
                f"{opening}, and you have gone on choosing since. Test scores from now on "
                "will be optimistic: what you saw can steer those choices."
            ), True
        if self.tested > 1:
            return (
                f"{opening}. Each score is honest by itself, but picking the best of them "
                "would turn the test set into a second validation set."
            ), False
        return f"{opening}, and no choice since: the estimate is honest.", False
