"""Bringing an experiment up to date with its data set as it is now."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.experiments.scene import ImagesView
from linviz.learn.base.arrays import Ints
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.carry_over import carry_split, class_names_now, with_class_order
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.roster import NEW, KeptSplit, Roster
from linviz.learn.data.split import SplitSettings


@dataclass(frozen=True)
class DataChanges:
    added: int = 0
    removed: int = 0
    edited: int = 0
    relabelled: int = 0
    moved_between_splits: int = 0
    renamed_classes: dict[str, str] = field(default_factory=dict)
    unknown: bool = False
    """The images have changed, and the experiment has no roster to say how."""

    @property
    def affect_runs(self) -> bool:
        counts = self.added, self.removed, self.edited, self.relabelled, self.moved_between_splits
        return self.unknown or any(counts)

    def __bool__(self) -> bool:
        return self.affect_runs or bool(self.renamed_classes)


@dataclass(frozen=True, eq=False)
class Followed:
    experiment: Experiment
    dataset: Dataset
    """With its classes in the experiment's order."""
    changes: DataChanges


def is_same_set(old: DataCard, new: DataCard) -> bool:
    """Whether `new` is the set of `old`, perhaps with some images added, moved or deleted."""
    assert new.roster is not None
    if old.fingerprint == new.fingerprint:
        return True
    if old.roster is None:
        is_folder = len(new.roster.names) > 0
        return is_folder and (old.location, old.classes) == (new.location, new.classes)
    shared = old.roster.shared_with(new.roster)
    return shared > 0 if old.location == new.location else shared >= 0.5


def follow(experiment: Experiment, dataset: Dataset, card: DataCard) -> Followed:
    """`card` is the set's as it was just read. Known images keep their place in every split."""
    before, fresh = experiment.data, card.roster
    assert fresh is not None
    same_images = before.fingerprint == card.fingerprint
    if same_images and before.roster is not None and len(before.roster) != len(fresh):
        raise LinvizError("The experiment's list of images does not fit its data set.")
    if before.roster is None and not same_images:
        return _follow_blindly(experiment, dataset, card)
    old = before.roster or fresh
    found = np.arange(len(fresh)) if same_images else old.find(fresh)
    names = class_names_now(before.classes, old, dataset, found)
    dataset = with_class_order(dataset, [names[name] for name in before.classes if name in names])
    new = replace(fresh, labels=dataset.labels, kept_splits=old.kept_splits)
    changes = _changes(before.classes, names, old, new, dataset.classes, found)
    predate = changes.affect_runs or _form(before) != _form(card)
    asked, moved = experiment.split, dict[SplitSettings, SplitSettings]()
    if not same_images:
        kept, moved, asked = _carry_splits(experiment, old, new, found)
        new = replace(new, kept_splits=kept)
    seen = np.isin(new.contents, old.contents[experiment.seen_in(old)]) & (found == NEW)
    seen[found != NEW] = experiment.seen_in(old)[found[found != NEW]]
    places = np.flatnonzero(found == experiment.selected)
    updated = replace(
        _with_runs_marked(experiment, names, moved, predate),
        data=replace(card, classes=dataset.classes, roster=new),
        split=asked,
        selected=int(places[0]) if len(places) else None,
        seen=seen,
    )
    if not same_images:
        updated.scenes = tuple(
            scene.with_images(lambda view: _carry_view(view, old, found, moved))
            for scene in experiment.scenes
        )
    return Followed(updated, dataset, changes)


def _carry_view(
    view: ImagesView, old: Roster, found: Ints, moved: dict[SplitSettings, SplitSettings]
) -> ImagesView:
    """A scene goes on showing the same images, in their new places."""
    places = dict(zip(found.tolist(), range(len(found)), strict=True))
    split, picked, selected = view.split, view.browser.picked, view.query.selected
    with suppress(LinvizError):
        split = moved.get(old.split(split).settings, split)
    if picked is not None:
        picked = np.array([places[at] for at in picked.tolist() if at in places], np.intp)
    query = replace(view.query, selected=None if selected is None else places.get(selected))
    return replace(view, split=split, query=query, browser=replace(view.browser, picked=picked))


def _form(card: DataCard) -> object:
    """What can make earlier weights unfit for a set, although its files are the same."""
    return len(card.classes), card.shape, card.location.reading.rules


def _follow_blindly(experiment: Experiment, dataset: Dataset, card: DataCard) -> Followed:
    """The old split cannot be told, so any image may have been trained on."""
    seen = np.full(len(dataset), bool(experiment.used_splits))
    marked = _with_runs_marked(experiment, {}, {}, predate=True)
    updated = replace(marked, data=card, split=SplitSettings(), selected=None, seen=seen)
    return Followed(updated, dataset, DataChanges(unknown=True))


def _changes(
    classes: tuple[str, ...],
    names: dict[str, str],
    old: Roster,
    new: Roster,
    new_classes: tuple[str, ...],
    found: Ints,
) -> DataChanges:
    known = found != NEW
    was = found[known]
    expected = np.array([names.get(name, "") for name in classes])[old.labels[was]]
    return DataChanges(
        added=int((~known).sum()),
        removed=len(old) - len(was),
        edited=int((old.contents[was] != new.contents[known]).sum()),
        relabelled=int((expected != np.array(new_classes)[new.labels[known]]).sum()),
        moved_between_splits=int((old.origin[was] != new.origin[known]).sum()),
        renamed_classes={name: now for name, now in names.items() if name != now},
    )


def _carry_splits(
    experiment: Experiment, old: Roster, new: Roster, found: Ints
) -> tuple[tuple[KeptSplit, ...], dict[SplitSettings, SplitSettings], SplitSettings]:
    """The kept splits, the new sizes of each old one, and the settings of the one in use."""
    kept: list[KeptSplit] = []
    moved: dict[SplitSettings, SplitSettings] = {}
    in_use = SplitSettings(seed=experiment.split.seed, ordered=experiment.split.ordered)
    for settings in [experiment.split, *experiment.used_splits]:
        try:
            split = old.split(settings)
        except LinvizError:  # A run from before an earlier change, whose split was lost then.
            continue
        carried = None if split.settings in moved else carry_split(split, old, new, found)
        if carried and carried.settings not in moved.values():
            moved[split.settings] = carried.settings
            # A size that was left to linviz stays so. One that was typed becomes the new count.
            train, val, test = (
                None if typed is None else count
                for typed, count in zip(settings.sizes, carried.settings.sizes, strict=True)
            )
            kept.append(KeptSplit(replace(settings, train=train, val=val, test=test), carried))
            in_use = kept[-1].asked if settings is experiment.split else in_use
    return tuple(kept), moved, in_use


def _with_runs_marked(
    experiment: Experiment,
    names: dict[str, str],
    moved: dict[SplitSettings, SplitSettings],
    predate: bool,
) -> Experiment:
    runs = {
        number: replace(
            run,
            classes=tuple(names.get(name, name) for name in run.classes),
            split=moved.get(run.split, run.split),
            predates_data=run.predates_data or predate,
        )
        for number, run in experiment.runs.items()
    }
    results = [
        replace(r, split=moved.get(r.split, r.split), predates_data=r.predates_data or predate)
        for r in experiment.scoreboard.results
    ]
    return replace(
        experiment, runs=runs, scoreboard=replace(experiment.scoreboard, results=results)
    )


def at_other_size(experiment: Experiment, card: DataCard) -> Experiment:
    """New work on the same images at another size. It starts with their split and their seal."""
    old, new = experiment.data.roster, card.roster
    if (
        old is None
        or new is None
        or len(old) != len(new)
        or not np.array_equal(old.names, new.names)
    ):
        return Experiment(card)
    return Experiment(
        replace(card, roster=replace(new, kept_splits=old.kept_splits)),
        experiment.split,
        scoreboard=replace(experiment.scoreboard, results=[]),
        seen=experiment.seen,
    )
