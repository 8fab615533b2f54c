"""Reading drafts for a window, while other windows may have them open. This runs in a job."""

from collections.abc import Iterator
from dataclasses import replace

from linviz.files.experiments.document import Document, new_id
from linviz.files.experiments.drafts import Drafts, DraftSummary
from linviz.files.experiments.experiment import (
    MAX_RUNS,
    DataCard,
    Experiment,
)
from linviz.files.experiments.follow import follow, is_same_set
from linviz.files.experiments.merge import Fork, merge
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import Dataset
from linviz.state.documents.locks import Locks
from linviz.state.documents.work import Work

KEPT = "is kept under File > Autosaved Work."


class StoredWork:
    def __init__(self, drafts: Drafts, locks: Locks, without: str | None) -> None:
        """`without` is the id of the work in this window, which may be ahead of its draft."""
        self._drafts, self._locks = drafts, locks
        self.summaries = [s for s in drafts.summaries() if s.document.id != without]
        """The latest first."""
        self.warnings: list[str] = []

    def outline(self, summary: DraftSummary) -> Experiment | None:
        try:
            return self._drafts.load(summary.document.id, with_runs=False)[0]
        except LinvizError as error:
            self.warnings.append(f"Earlier work was not restored. {error} It {KEPT}")
            return None

    def load(self, summary: DraftSummary) -> Work | None:
        """The draft itself, or a copy if another window has it or a part of it is damaged."""
        document = summary.document
        free = self._locks.acquire(document.id)
        try:
            experiment, folder, errors = self._drafts.load(document.id)
            if errors and not free:  # The other window was saving meanwhile.
                experiment, folder, errors = self._drafts.load(document.id)
        except LinvizError as error:
            self.warnings.append(f"Earlier work was not restored. {error} It {KEPT}")
            return None
        if errors:
            self.warnings.append(f"{len(errors)} of the runs could not be restored. {errors[0]}")
            return Work(replace(document, id=new_id(), fork=None), experiment)
        if free:
            return Work(document, experiment, folder)
        copy = replace(
            document, id=new_id(), fork=Fork.of(document.family, document.id, experiment)
        )
        return Work(copy, experiment, folder.copied_as(copy.id), copied_from=document.id)

    def load_latest(self, summary: DraftSummary) -> Work | None:
        """The newest of the drafts that several windows may have left of this document."""
        return self.load(next(self._family(summary.document), summary))

    def _family(self, document: Document) -> Iterator[DraftSummary]:
        """The drafts of this document, from any window, the latest first."""
        for summary in self.summaries:
            other = summary.document
            if (other.family, other.revision) == (document.family, document.revision):
                yield summary

    def absorb_other_windows(self, work: Work, dataset: Dataset, card: DataCard) -> None:
        for summary in self._family(work.document):
            other = summary.document
            fork = work.document.fork_from(other)
            if other.id == work.document.id or fork is None or not self._locks.acquire(other.id):
                continue
            theirs = self.load(summary)
            if theirs and theirs.folder and is_same_set(theirs.experiment.data, card):
                followed = follow(theirs.experiment, dataset, card).experiment
                merged = merge(work.experiment, followed, fork)
                if len(merged.runs) > MAX_RUNS or followed.data.classes != merged.data.classes:
                    self.warnings.append(f"More work, from another window, {KEPT}")
                    continue
                modified = work.document.modified or other.modified
                work.experiment, work.absorbed = merged, [*work.absorbed, other.id]
                work.document = replace(work.document, modified=modified)
