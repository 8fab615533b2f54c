"""What opening something results in."""

from dataclasses import dataclass, field

from linviz.files.experiments.document import Document
from linviz.files.experiments.draft_folder import DraftFolder
from linviz.files.experiments.experiment import (
    DataCard,
    Experiment,
)
from linviz.files.experiments.follow import DataChanges
from linviz.files.library import Location
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.problem import Problem


@dataclass(eq=False)
class Work:
    document: Document
    experiment: Experiment
    folder: DraftFolder | None = None
    """Where it is saved, if it comes from a draft."""
    copied_from: str = ""
    """The id of the draft of which it is a copy."""
    is_new: bool = False
    is_lesson: bool = False
    """Whether it has just been opened from a file that was shared with students."""
    data: tuple[Dataset, DataCard] | None = None
    """The data set as it was read."""
    problem: Problem | None = None
    missing: str = ""
    """Why the data could not be had."""
    changes: DataChanges = field(default_factory=DataChanges)
    absorbed: list[str] = field(default_factory=list)
    """The ids of drafts that it contains, to be deleted once it has been saved."""
    warnings: list[str] = field(default_factory=list)

    @property
    def in_second_window(self) -> bool:
        """Whether it is a copy of work that another window has open."""
        return bool(self.copied_from and self.document.fork)


@dataclass(frozen=True, eq=False)
class UnclearSet:
    """A data set whose reading the user must confirm before it opens."""

    location: Location
    dataset: Dataset
