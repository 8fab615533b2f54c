"""Finding the work that belongs to a data set, a file or a draft. This runs in a job."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linviz.files.experiments.archive import is_lesson, load_experiment, revision_at, revision_of
from linviz.files.experiments.document import Document
from linviz.files.experiments.drafts import Drafts, DraftSummary, version_1_id_of_file
from linviz.files.experiments.experiment import (
    SUFFIX,
    DataCard,
    Experiment,
    problem_for,
)
from linviz.files.experiments.first_rules import read_for, with_rules_of
from linviz.files.experiments.follow import at_other_size, follow, is_same_set
from linviz.files.library import Location, open_dataset
from linviz.files.pretrained.estimate import DETAILS, FEW, is_ready
from linviz.files.pretrained.weights import load_network
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.reading import RULES, Reading
from linviz.state.documents.locks import Locks
from linviz.state.documents.stored_work import KEPT, StoredWork
from linviz.state.documents.work import UnclearSet, Work


class Finder:
    def __init__(self, drafts: Drafts, locks: Locks, current: Work | None, report: Report) -> None:
        """`current` is the work in the window, which may be ahead of its draft."""
        self._current, self._report = current, report
        self._stored = StoredWork(drafts, locks, current.document.id if current else None)
        self._summaries, self._warnings = self._stored.summaries, self._stored.warnings

    def for_data(self, location: Location, reading: Reading | None = None) -> Work | UnclearSet:
        """The latest work that began with these images, or else new work.

        Without a `reading`, the one that was last used for this set is taken.
        """
        location = replace(location, reading=reading or self._last_reading(location.where))
        try:
            dataset = open_dataset(location, self._report)
        except LinvizError:
            if reading or location.reading == Reading():
                raise
            return self.for_data(location, Reading())  # Its table of labels may be gone.
        if any(doubt.needs_answer for doubt in dataset.reading.open_doubts(location.reading)):
            return UnclearSet(location, dataset)
        card = DataCard.of(dataset, location)
        work = self._earlier_work(card)
        if work is None:
            work = Work(Document(), self._new_experiment(card), is_new=True)
        elif work.experiment.data.location.reading.rules == 1:
            work.experiment = self._under_first_rules(work.experiment, location)
        elif reading and _is_unused(work.experiment) and not _identical(work.experiment.data, card):
            # Nothing rests on the old split yet, so the new classes get one of their own.
            work.experiment = Experiment(card, settings=work.experiment.settings)
        if work.document.places or not work.document.path:
            places = tuple(dict.fromkeys([*work.document.places, location.where]))
            work.document = replace(work.document, places=places)
        return self._with(work, dataset, card)

    def for_file(self, path: Path) -> Work:
        """The file's experiment, with any changes that were not saved to it."""
        return replace(self._for_file(path), is_lesson=is_lesson(path))

    def _for_file(self, path: Path) -> Work:
        revision, current = revision_of(path), self._current

        def continues(document: Document) -> bool:
            # If its file is still in the old place too, this one is a copy.
            moved = document.path == path or revision_at(document.path) != revision
            return document.revision == revision and moved

        if current and continues(current.document):
            return self.with_data(replace(current, document=replace(current.document, path=path)))
        old_id = version_1_id_of_file(path)
        for summary in self._summaries:
            document = summary.document
            is_its_draft = continues(document) or (document.id == old_id and not document.revision)
            if is_its_draft and (work := self._stored.load(summary)):
                work.document = replace(work.document, path=path, revision=revision)
                return self.with_data(work, instead=path)
        left = [s.document for s in self._summaries] + ([current.document] if current else [])
        if any(d.path == path and d.modified and d.revision != revision for d in left):
            self._warnings.append(f"{path.name} was replaced. Unsaved work on the old one {KEPT}")
        return self.with_data(self.as_saved(path))

    def as_saved(self, path: Path) -> Work:
        return Work(Document(path=path, revision=revision_of(path)), load_experiment(path))

    def for_draft(self, id: str) -> Work | None:
        """None if there is no such draft."""
        if self._current and self._current.document.id == id:
            return self.with_data(self._current)
        summary = next((s for s in self._summaries if s.document.id == id), None)
        if summary is None:
            return None
        work = self._stored.load_latest(summary)
        if work is None:
            raise LinvizError(self._warnings[-1])
        document = work.document
        if document.path and revision_at(document.path) != document.revision:
            siblings = document.path.parent.glob(f"*{SUFFIX}")
            renamed = next((p for p in siblings if revision_at(p) == document.revision), None)
            if renamed is None and not document.modified and revision_at(document.path):
                return self.for_file(document.path)
            if renamed is None:
                words = f"{document.path.name} has been moved or replaced. This is your own copy."
                self._warnings.append(words)
            work.document = replace(document, path=renamed)
        return self.with_data(work, instead=work.document.path)

    def with_data(self, work: Work, instead: Path | None = None) -> Work:
        """Read the work's data set. If it has moved, the file `instead` may know where to."""
        try:
            location = work.experiment.data.location
            if instead and location.is_path and not os.path.exists(location.where):
                where = load_experiment(instead).data.location.where
                location = replace(location, where=where) if os.path.exists(where) else location
            if location.needs_download and (own := self._copy_in_a_folder(work, location)):
                return own
            if location.needs_download:
                name = work.experiment.data.name
                raise LinvizError(f"{name} has not been downloaded on this computer.")
            return self.at(work, location)
        except LinvizError as error:
            return replace(work, missing=str(error), warnings=self._warnings)

    def _copy_in_a_folder(self, work: Work, location: Location) -> Work | None:
        """A standard set need not be downloaded if earlier work has had it in a folder."""
        cards = [summary.data for summary in self._summaries if summary.data]
        cards += [self._current.experiment.data] if self._current else []
        for card in cards:
            same = _identical(card, work.experiment.data) and card.location.side == location.side
            if same and os.path.isabs(card.location.where):
                with suppress(LinvizError):
                    return self.at(work, card.location)
        return None

    def at(self, work: Work, location: Location) -> Work:
        dataset, card = read_for(location, self._report)
        work = replace(work, experiment=with_rules_of(card, work.experiment))
        if not is_same_set(work.experiment.data, card):
            where = location.where
            raise LinvizError(f"{where} holds other images than this experiment was made on.")
        return self._with(work, dataset, card)

    def _with(self, work: Work, dataset: Dataset, card: DataCard) -> Work:
        followed = follow(work.experiment, dataset, card)
        work = replace(work, experiment=followed.experiment, changes=followed.changes)
        if not work.copied_from:
            self._stored.absorb_other_windows(work, dataset, card)
        if obstacle := _obstacle(followed.dataset, work.experiment):
            self._warnings.append(
                f"This work uses pretrained features, but {obstacle}, so it has opened on pixels. "
                "Its runs are kept. Choose Pretrained in the toolbar to go back."
            )
            work.experiment = replace(work.experiment, features="pixels")
        problem = problem_for(followed.dataset, work.experiment, self._report)
        return replace(work, data=(dataset, card), problem=problem, warnings=self._warnings)

    def _last_reading(self, where: str) -> Reading:
        known = [s.data for s in self._summaries if s.data and s.data.location.where == where]
        if self._current and self._current.experiment.data.location.where == where:
            known.insert(0, self._current.experiment.data)
        readings = (card.location.reading for card in known)
        return next((reading for reading in readings if reading.rules == RULES), Reading())

    def _under_first_rules(self, experiment: Experiment, location: Location) -> Experiment:
        """Learn how the first release read the set, so that its split can be carried over."""
        with suppress(LinvizError):
            dataset, card = read_for(replace(location, reading=Reading(rules=1)), self._report)
            if card.fingerprint == experiment.data.fingerprint:
                return follow(with_rules_of(card, experiment), dataset, card).experiment
        return experiment

    def _earlier_work(self, card: DataCard) -> Work | None:
        current = self._current
        if current and is_same_set(current.experiment.data, card):
            old = current.experiment.data
            here = replace(old.location, side=card.location.side) == card.location
            if (here and _same_size(old, card)) or (
                current.document.places and _identical(old, card)
            ):
                return current

        def likeness(summary: DraftSummary) -> tuple[bool, bool, bool]:
            """Of equals the latest wins, even if the folder is again as an older one knew it."""
            assert summary.data is not None
            here = card.location.where in summary.document.places
            return here, summary.document.path is None, here or _identical(summary.data, card)

        begun_here = [s for s in self._summaries if s.data and s.document.places]
        for summary in sorted(begun_here, key=likeness, reverse=True):
            if self._is_about(summary, card):
                work = self._stored.load_latest(summary)
                if work and work.document.path:  # Ctrl+S must not write to a file by surprise.
                    copy = Document(places=work.document.places)
                    folder = work.folder and work.folder.copied_as(copy.id)
                    return Work(copy, work.experiment, folder, copied_from=summary.document.id)
                if work:
                    return work
        return None

    def _is_about(self, summary: DraftSummary, card: DataCard) -> bool:
        old = summary.data
        assert old is not None
        if _identical(old, card):
            return True
        gone = old.location.is_path and not os.path.exists(old.location.where)
        if not _same_size(old, card):
            return False
        if not gone and card.location.where not in summary.document.places:
            return False
        outline = self._stored.outline(summary)
        if outline is None:
            return False
        place = old.location if gone else card.location
        return is_same_set(replace(outline.data, location=place), card)

    def _new_experiment(self, card: DataCard) -> Experiment:
        where = card.location.where
        if self._current and self._current.experiment.data.location.where == where:
            return at_other_size(self._current.experiment, card)
        return Experiment(card)


def _obstacle(dataset: Dataset, experiment: Experiment) -> str:
    """Why pretrained features cannot be had at once. Opening never starts a long encoding."""
    if experiment.features not in DETAILS:
        return ""
    try:
        load_network()
    except LinvizError:
        return "the network's weights are missing or damaged"
    split = experiment.data.split(dataset, experiment.split)
    ready = is_ready(experiment.features, dataset, split, but_for=FEW)
    return "" if ready else "its images have to be encoded first"


def _same_size(one: DataCard, other: DataCard) -> bool:
    """A size that was typed may be the very one that linviz chooses."""
    return one.location.side == other.location.side or one.shape == other.shape


def _identical(one: DataCard, other: DataCard) -> bool:
    return (one.fingerprint, len(one.classes)) == (other.fingerprint, len(other.classes))


def _is_unused(experiment: Experiment) -> bool:
    return not (experiment.used_splits or experiment.scoreboard.looks or experiment.scenes)
