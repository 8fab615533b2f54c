"""How a set's files are read: what the user has chosen, and what linviz made of them."""

from dataclasses import dataclass

from linviz.learn.data.picture_scale import Scale

USED, LEFT_OUT = "used", "left out"
ROLES = ("train", "validation", "test", USED, LEFT_OUT)
"""The pictures of a folder that is `USED` stay in the splits that they are in."""
RULES = 2


@dataclass(frozen=True)
class LabelSource:
    """Where the classes come from. What is left empty is for linviz to work out."""

    labels: str = ""
    """`folders`, `names`, or the path of a table: absolute, or from the top of the set."""
    column: str = ""
    level: int | None = None
    """For `folders`: which folder of a picture's path names its class."""


@dataclass(frozen=True)
class Reading:
    """The user's choices. They are saved with an experiment."""

    source: LabelSource = LabelSource()
    roles: tuple[tuple[str, str], ...] = ()
    """The `Folder.path` and the role of each folder whose role the user has changed."""
    accepted: tuple[str, ...] = ()
    """The kinds of doubt that the user has seen and accepted."""
    rules: int = RULES
    """1 reads the files exactly as the first release did, for work that was made with it."""


@dataclass(frozen=True)
class Folder:
    """A folder, or a group of like-named ones, that can be a split or be left out."""

    path: str
    pictures: int
    role: str
    spans_splits: bool = False

    @property
    def roles(self) -> tuple[str, ...]:
        """The ones that it can be given."""
        return (USED, LEFT_OUT) if self.spans_splits else tuple(r for r in ROLES if r != USED)


@dataclass(frozen=True)
class Doubt:
    """A sign that the reading may be wrong."""

    kind: str
    text: str
    remedy: str = ""
    """For the command line: the flags that settle it, in a sentence."""
    needs_answer: bool = True
    """False if the files leave no choice, so that a warning is enough."""


@dataclass(frozen=True)
class ReadingReport:
    sentence: str = ""
    """Where the classes and the splits came from."""
    source: LabelSource = LabelSource()
    """The one that was used."""
    sources: tuple[tuple[str, LabelSource], ...] = ()
    """Each one that could be chosen, with its title."""
    folders: tuple[Folder, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    scale: Scale | None = None
    """How low-range pictures were stretched. A query picture like them is stretched too."""

    def open_doubts(self, reading: Reading) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.kind not in reading.accepted]
