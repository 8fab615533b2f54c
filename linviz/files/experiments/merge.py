"""Joining the work of two windows that had the same document open."""

from dataclasses import dataclass, replace

from linviz.files.experiments.experiment import Experiment
from linviz.files.experiments.scene import MAX_SCENES, ImagesView, images_views
from linviz.learn.runs.run import Run


def _signature(run: Run) -> str:
    """The same for copies of a run. No two trainings take exactly the same time."""
    return (
        f"{len(run.history.batch_losses)} {run.history.seconds!r} {run.history.batch_losses[-1]!r}"
    )


@dataclass(frozen=True)
class Fork:
    """What a second window's copy of a document held when it was made."""

    parent: str
    """The id of the first document, which all copies and their copies share."""
    runs: dict[str, str]
    """Each run's name, by its signature."""
    looks: int
    source: str = ""
    """The id of the document that was copied."""
    scenes: tuple[str, ...] = ()
    """The ids of its scenes."""

    @classmethod
    def of(cls, parent: str, source: str, experiment: Experiment) -> "Fork":
        names = {_signature(run): run.name for run in experiment.runs.values()}
        scenes = tuple(scene.id for scene in experiment.scenes)
        return cls(parent, names, experiment.scoreboard.looks, source, scenes)


def merge(ours: Experiment, theirs: Experiment, fork: Fork) -> Experiment:
    """Our settings, with the runs, scenes, results and looks of both. Both follow the same data."""
    known = {*fork.scenes, *(scene.id for scene in ours.scenes)}
    added = [scene for scene in theirs.scenes if scene.id not in known]
    needed = {number for view in images_views(added) for number in view.runs}
    runs, results = dict(ours.runs), list(ours.scoreboard.results)
    numbers = {_signature(run): number for number, run in runs.items()}
    renumbered: dict[int | None, int | None] = {None: None}
    for number, run in theirs.runs.items():
        signature = _signature(run)
        if signature in numbers:
            own = renumbered[number] = numbers[signature]
            if runs[own].name == fork.runs.get(signature):
                runs[own] = replace(runs[own], name=run.name)
        elif signature not in fork.runs or number in needed:  # Otherwise we have deleted it.
            own = renumbered[number] = max(runs, default=0) + 1
            taken = any(other.name == run.name for other in runs.values())
            runs[own] = replace(run, name=f"{run.name} ({own})" if taken else run.name)
    for result in theirs.scoreboard.results:
        if result.run in renumbered:
            result = replace(result, run=renumbered[result.run])
            twin = next((at for at, own in enumerate(results) if own.key == result.key), None)
            if twin is None:
                results.append(result)
            elif results[twin].test is None:
                results[twin] = result
    one, other = ours.scoreboard, theirs.scoreboard
    board = replace(
        one,
        results=results,
        looks=one.looks + max(0, other.looks - fork.looks),
        tested=max(one.tested, other.tested, sum(r.test is not None for r in results)),
        choices_after_look=max(one.choices_after_look, other.choices_after_look),
        spoiled=one.spoiled or other.spoiled,
    )
    assert ours.seen is not None and theirs.seen is not None
    current = ours.current_run or renumbered.get(theirs.current_run)
    seen = ours.seen | theirs.seen

    def renumber(view: ImagesView) -> ImagesView:
        compared = tuple(filter(None, map(renumbered.get, view.compared)))
        return replace(view, run=renumbered.get(view.run), compared=compared)

    scenes = (*ours.scenes, *(scene.with_images(renumber) for scene in added))[:MAX_SCENES]
    return replace(ours, runs=runs, current_run=current, scoreboard=board, seen=seen, scenes=scenes)
