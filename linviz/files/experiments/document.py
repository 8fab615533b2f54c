"""A document: one body of work, with an id of its own. Its draft is saved under that id."""

import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from linviz.files.experiments import fields
from linviz.files.experiments.bundle import Facts
from linviz.files.experiments.merge import Fork


def new_id() -> str:
    return secrets.token_hex(12)


@dataclass(frozen=True)
class Document:
    id: str = field(default_factory=new_id)
    path: Path | None = None
    """The file that it was opened from or last saved to."""
    revision: str = ""
    """What that file held then: see `revision_of`."""
    modified: bool = False
    """Whether it has changed since."""
    places: tuple[str, ...] = ()
    """Opening the data set at one of these paths or names leads back to this work."""
    fork: Fork | None = None

    @property
    def family(self) -> str:
        """The same for a document and the copies that other windows have made of it."""
        return self.fork.parent if self.fork else self.id

    def fork_from(self, other: "Document") -> Fork | None:
        """What two documents of one family held when they parted."""
        if self.fork and self.fork.source == other.id:
            return self.fork
        return other.fork or self.fork

    def facts(self) -> Facts:
        return asdict(self) | {"path": self.path and str(self.path)}

    @classmethod
    def from_facts(cls, id: str, facts: Facts) -> "Document":
        return cls(
            id,
            None if facts["path"] is None else Path(facts["path"]),
            fields.text(facts, "revision"),
            fields.flag(facts, "modified"),
            tuple(map(str, facts["places"])),
            None if facts["fork"] is None else _fork(facts["fork"]),
        )


def _fork(facts: Facts) -> Fork:
    parent, source = fields.text(facts, "parent"), str(facts.get("source", ""))
    scenes = tuple(map(str, facts.get("scenes", ())))
    return Fork(parent, dict(facts["runs"]), fields.whole(facts, "looks"), source, scenes)
