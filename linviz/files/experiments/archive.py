"""The `.linviz` file. See docs/experiment-format.md."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linviz.files.experiments import record, run_record
from linviz.files.experiments.bundle import Facts, open_bundle, open_zip, write_bundle
from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.experiments.included import included_records
from linviz.files.experiments.scene_record import scene_records, scenes_from
from linviz.files.library import Location
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import LinvizError


def save_experiment(experiment: Experiment, path: Path) -> None:
    facts, runs = record.experiment_facts(experiment), experiment.runs
    facts["data"]["relative"] = _relative(experiment.data.location, path)
    facts["scenes"], others = scene_records(experiment.scenes)
    facts["lesson"] = experiment.is_lesson
    if experiment.included:
        facts["included"], images = included_records(experiment.included)
        facts["data"] |= {"location": f"./{path.name}", "relative": path.name}
        others |= images
    facts["runs"] = [{"number": n, **run_record.run_facts(run)} for n, run in runs.items()]

    def arrays() -> Iterator[tuple[str, Array]]:
        yield from record.roster_arrays(experiment.data.roster).items()
        yield from record.seen_arrays(experiment).items()
        yield from others.items()
        for number, run in runs.items():
            own = run_record.run_arrays(run) | run_record.timeline_arrays(run.history.timeline)
            yield from ((f"runs/{number}/{name}", values) for name, values in own.items())

    write_bundle(path, facts, arrays(), compress=experiment.is_lesson)


def load_experiment(path: Path) -> Experiment:
    with open_bundle(path) as (stored, arrays):
        facts = record.current_version(stored)
        experiment = record.experiment_from(facts, arrays.get_if_present)
        for number, own in record.numbered(facts["runs"]).items():
            experiment.runs[number] = run_record.run_from(
                own,
                lambda name, n=number: arrays.get_if_present(f"runs/{n}/{name}"),  # type: ignore[misc]
            )
        experiment.scenes = scenes_from(facts, arrays.get_if_present)
        experiment.data = _found_beside(experiment.data, facts["data"], path)
        if "included" in facts:  # The file may have been renamed.
            experiment.data = replace(experiment.data, location=Location(os.path.abspath(path)))
        return record.made_consistent(experiment)


def is_lesson(path: Path) -> bool:
    """Whether the file was shared with students."""
    with open_bundle(path) as (facts, _):
        return facts.get("lesson") is True


def revision_of(path: Path) -> str:
    """Identifies a file's content, whatever its name and its dates."""
    with open_zip(path) as archive:
        members = [(m.filename, m.CRC, m.file_size) for m in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()[:32]


def revision_at(path: Path | None) -> str | None:
    """None if there is no experiment."""
    try:
        return revision_of(path) if path else None
    except LinvizError:
        return None


def _relative(location: Location, path: Path) -> str | None:
    if location.where.startswith("./"):
        return location.where[2:]
    with suppress(ValueError):  # It is on another drive.
        if location.is_path:
            return Path(os.path.relpath(location.where, path.absolute().parent)).as_posix()
    return None


def _found_beside(card: DataCard, facts: Facts, path: Path) -> DataCard:
    """If the data is not at its absolute path, it may have moved along with the experiment."""
    where = card.location.where
    if facts["relative"] and not (os.path.isabs(where) and os.path.exists(where)):
        beside = os.path.abspath(path.parent / facts["relative"])
        if os.path.exists(beside):
            return replace(card, location=replace(card.location, where=beside))
    return card
