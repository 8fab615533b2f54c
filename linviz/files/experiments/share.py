"""An experiment cut down to a lesson that opens on another computer."""

from dataclasses import replace
from pathlib import Path

from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.experiments.scene import ImagesView, images_views
from linviz.files.library import Location, open_dataset
from linviz.files.remote.catalogue import BUNDLED, REMOTES
from linviz.files.remote.recognition import standard_name
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.roster import KeptSplit, Roster
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoreboard import Scoreboard
from linviz.learn.runs.run import Run

_REWIND_BYTES = 1 << 20
"""How much a run may spend on states that no scene shows, so that it can still be rewound."""


def needs_images(experiment: Experiment) -> bool:
    return bool(images_views(experiment.scenes))


def catalogue_name(card: DataCard, dataset: Dataset | None) -> str | None:
    """The name by which students can get the set, if there is one."""
    if not card.location.is_path:
        return card.location.where
    return standard_name(dataset) if dataset else None


def for_students(experiment: Experiment, dataset: Dataset | None, include: bool) -> Experiment:
    """The scenes with their runs, and no path of this computer. `include` adds the images."""
    if not experiment.scenes:
        raise LinvizError("There are no scenes to share yet. Use Scenes > Add Scene first.")
    if not needs_images(experiment):
        card = DataCard.of(open_dataset(Location(BUNDLED)), Location(BUNDLED))
        return Experiment(replace(card, roster=None), scenes=experiment.scenes, is_lesson=True)
    views = images_views(experiment.scenes)
    numbers = set().union(*(view.runs for view in views))
    runs = {
        number: _thinned(run, {view.step for view in views if view.run == number})
        for number, run in experiment.runs.items()
        if number in numbers
    }
    # The students' test set is still sealed, whatever the lecturer has seen of it.
    lines = [r for r in experiment.scoreboard.results if r.run is None or r.run in runs]
    first = views[0]
    lesson = Experiment(
        experiment.data,
        first.split,
        first.features,
        first.settings,
        runs=runs,
        scoreboard=Scoreboard([replace(line, test=None) for line in lines]),
        scenes=tuple(scene.with_images(_without_file) for scene in experiment.scenes),
        is_lesson=True,
    )
    name = catalogue_name(experiment.data, dataset)
    if include and name is None and dataset:
        lesson.included = replace(dataset, file_hashes=b"")
    lesson.data = _card(lesson, dataset, name)
    return lesson


def _card(lesson: Experiment, dataset: Dataset | None, name: str | None) -> DataCard:
    card, roster = lesson.data, lesson.data.roster
    if not card.location.is_path:
        return card if roster and roster.kept_splits else replace(card, roster=None)
    if not (dataset and (name or lesson.included)):
        # The students' own copy is found if it lies beside the lesson, under the same name.
        where, reading = Path(card.location.where), card.location.reading
        table = Path(reading.source.labels)
        if table.is_absolute():
            inside = table.relative_to(where) if table.is_relative_to(where) else Path(table.name)
            reading = replace(reading, source=replace(reading.source, labels=inside.as_posix()))
        return replace(card, location=Location(f"./{where.name}", card.location.side, reading))
    # The students get these images without their files, and perhaps in another order. So the
    # images are known by their pixels, and each split is written out.
    pixels = lesson.included or replace(dataset, file_hashes=b"", file_names=())
    splits = dict.fromkeys([lesson.split, *lesson.used_splits])
    kept = tuple(
        KeptSplit(asked, card.split(dataset, asked))
        for asked in splits
        if _fits(card, dataset, asked)
    )
    return replace(
        card,
        location=Location(name or "./lesson.linviz"),
        name=REMOTES[name].title if name else card.name,
        fingerprint=pixels.fingerprint,
        roster=replace(Roster.of(pixels), kept_splits=kept),
        has_originals=False,
    )


def _fits(card: DataCard, dataset: Dataset, asked: SplitSettings) -> bool:
    try:
        card.split(dataset, asked)
    except LinvizError:  # It is from before the set changed.
        return False
    return True


def _without_file(view: ImagesView) -> ImagesView:
    """A photo's file is large, and may tell where it was taken."""
    picture = view.query.picture and replace(view.query.picture, file=None)
    return replace(view, query=replace(view.query, picture=picture))


def _thinned(run: Run, steps: set[int | None]) -> Run:
    """Only the states that the scenes show, the last one, and a few between."""
    frames = run.history.frames
    size = sum(values.nbytes for values in run.history.timeline[-1].model.parameters.values())
    spare = _REWIND_BYTES // size
    between = {frames[len(frames) * n // spare].step for n in range(spare) if frames}
    return replace(
        run, history=run.history.only(between | {step for step in steps if step is not None})
    )
