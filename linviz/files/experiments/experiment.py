"""An experiment: all the work on one data set. As a rule it only refers to the images."""

from dataclasses import dataclass, field

import numpy as np

from linviz.files.encodings import encode_cached
from linviz.files.experiments.scene import Scene, images_views
from linviz.files.library import Location
from linviz.learn.base.arrays import Array, Shape
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.picture_scale import Scale
from linviz.learn.data.problem import Problem, make_problem
from linviz.learn.data.roster import Roster
from linviz.learn.data.split import Split, SplitSettings, make_split
from linviz.learn.evaluate.scoreboard import Scoreboard
from linviz.learn.features.base import Representation
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings

SUFFIX = ".linviz"
MAX_RUNS = 100


@dataclass(frozen=True)
class DataCard:
    """All that an experiment knows of its data set."""

    location: Location
    fingerprint: str
    name: str
    classes: tuple[str, ...]
    shape: Shape
    roster: Roster | None = field(default=None, compare=False, repr=False)
    """None in format version 1, until the data has been read."""
    scale: Scale | None = field(default=None, compare=False)
    """How its pictures were stretched, which new pictures must be too."""
    has_originals: bool = field(default=False, compare=False)
    """Whether it is a set of picture files, from which pretrained features are made."""

    @classmethod
    def of(cls, dataset: Dataset, location: Location) -> "DataCard":
        facts = dataset.fingerprint, dataset.name, dataset.classes, dataset.shape
        has_originals = dataset.originals is not None
        return cls(location, *facts, Roster.of(dataset), dataset.reading.scale, has_originals)

    def split(self, dataset: Dataset, settings: SplitSettings) -> Split:
        if self.roster is None:
            return make_split(dataset, settings)
        return self.roster.split(settings, self.name)


@dataclass(eq=False)
class Experiment:
    data: DataCard
    split: SplitSettings = field(default_factory=SplitSettings)
    features: str = "pixels"
    settings: Settings = field(default_factory=Settings)
    k: int = 7
    metric: str = "l1"
    selected: int | None = None
    runs: dict[int, Run] = field(default_factory=dict)
    """By number, oldest first."""
    current_run: int | None = None
    scoreboard: Scoreboard = field(default_factory=Scoreboard)
    seen: Array | None = None
    """Marks each image that has been shown or trained on. None if that was not recorded."""
    scenes: tuple[Scene, ...] = ()
    is_lesson: bool = False
    """Whether it was shared with students, and so opens at its first scene."""
    included: Dataset | None = None
    """The images, if they are to be saved in the file."""

    @property
    def used_splits(self) -> list[SplitSettings]:
        """The splits on which something has been trained, scored or shown in a scene."""
        used = [run.split for run in self.runs.values()]
        used += [view.split for view in images_views(self.scenes)]
        return list(dict.fromkeys(used + [result.split for result in self.scoreboard.results]))

    def seen_in(self, roster: Roster) -> Array:
        """`seen` or, where it was not recorded, the images of the splits that have been used."""
        if self.seen is not None:
            return self.seen
        seen = np.zeros(len(roster), bool)
        for settings in self.used_splits:
            seen[roster.split(settings).development] = True
        return seen


def problem_for(dataset: Dataset, experiment: Experiment, report: Report) -> Problem:
    """The experiment's problem. Features that its runs were trained on are not fitted anew."""
    split = experiment.data.split(dataset, experiment.split)
    features: str | Representation = experiment.features
    wanted = split.settings, experiment.features, dataset.shape
    for run in experiment.runs.values():
        if (run.split, run.representation.name, run.representation.shape) == wanted:
            features = run.representation
    problem = make_problem(dataset, split, features, report, encode_cached)
    problem.scaler(experiment.settings.preprocessing, report)
    problem.spread(experiment.settings.preprocessing)
    return problem
