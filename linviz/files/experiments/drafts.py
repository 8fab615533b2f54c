"""All the work that has been saved automatically: a folder for each document.

Format version 1 kept each draft as one `.linviz` file, named by a hash. Such a draft keeps that
name as its id, and the file is deleted once its folder has been written.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linviz.files.experiments import record
from linviz.files.experiments.archive import load_experiment
from linviz.files.experiments.bundle import checking, open_bundle
from linviz.files.experiments.document import Document
from linviz.files.experiments.draft_folder import INDEX, DraftFolder
from linviz.files.experiments.experiment import SUFFIX, DataCard, Experiment
from linviz.files.safety import cause
from linviz.learn.base.errors import LinvizError


@dataclass(frozen=True, eq=False)
class DraftSummary:
    """What can be told of a draft without reading its runs."""

    document: Document
    data: DataCard | None
    """None if the draft cannot be read."""
    runs: int
    saved_at: float


def version_1_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:24]


def version_1_id_of_file(path: Path) -> str:
    """The draft of an experiment file was named by its path, size and date."""
    with checking(path):
        status = path.stat()
    identity = os.fsencode(path) + f" {status.st_size} {status.st_mtime_ns}".encode()
    return version_1_id(hashlib.sha256(identity).hexdigest())


class Drafts:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is kept."""
        self.folder = folder

    def ids(self) -> set[str]:
        paths: list[Path] = []
        if self.folder is not None:
            with suppress(OSError):
                paths = list(self.folder.iterdir())
        return {path.stem for path in paths if path.suffix == SUFFIX or os.path.isdir(path)}

    def summaries(self) -> list[DraftSummary]:
        """The latest first."""
        found = filter(None, map(self.summary, self.ids()))
        return sorted(found, key=lambda summary: -summary.saved_at)

    def summary(self, id: str) -> DraftSummary | None:
        """None if there is no such draft, or its first save was cut short."""
        if self.folder is None:
            return None
        index = self.folder / id / INDEX
        try:
            saved_at = os.path.getmtime(index if os.path.exists(index) else self._single_file(id))
        except OSError:
            return None
        try:
            if os.path.exists(index):
                document, facts = DraftFolder(index.parent).read_index()
                with checking(index):
                    card = record.data_card(facts["data"])
                    return DraftSummary(document, card, len(facts["runs"]), saved_at)
            with open_bundle(self._single_file(id)) as (facts, _):
                card = record.data_card(record.current_version(facts)["data"])
                of_data = id == version_1_id(f"{card.fingerprint} {len(card.classes)}")
                document = Document(id, modified=True, places=(card.location.where,) * of_data)
                return DraftSummary(document, card, len(facts["runs"]), saved_at)
        except LinvizError:
            return DraftSummary(Document(id), None, 0, saved_at)

    def open(self, id: str) -> DraftFolder | None:
        """The folder in which to save a document."""
        return None if self.folder is None else DraftFolder(self.folder / id)

    def load(
        self, id: str, with_runs: bool = True
    ) -> tuple[Experiment, DraftFolder, list[LinvizError]]:
        """The work, the folder that knows what is stored, and the errors of unreadable runs."""
        folder = self.open(id)
        assert folder is not None
        if not folder.written:
            return load_experiment(self._single_file(id)), folder, []
        experiment, errors = folder.load(with_runs)
        return experiment, folder, errors

    def size(self, id: str) -> int:
        """In bytes."""
        assert self.folder is not None
        total = 0
        for path in (self._single_file(id), *(self.folder / id).glob("*")):
            with suppress(OSError):
                total += path.stat().st_size
        return total

    def delete_version_1(self, id: str) -> None:
        with suppress(OSError):
            self._single_file(id).unlink()

    def delete(self, id: str) -> None:
        assert self.folder is not None
        try:
            for path in (self._single_file(id), self.folder / id / INDEX):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise LinvizError(f"Cannot delete {path}: {cause(error)}.") from error
        shutil.rmtree(self.folder / id, ignore_errors=True)

    def _single_file(self, id: str) -> Path:
        assert self.folder is not None
        return self.folder / f"{id}{SUFFIX}"
