"""The `.linviz` file: a zip of a JSON document and plain arrays. See docs/experiment-format.md."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from linviz.files.experiments.run_record import run_from_record, run_to_record
from linviz.files.library import Location
from linviz.files.npy import Npz
from linviz.files.safety import BadFileError, reading, writing
from linviz.learn.base.arrays import Shape
from linviz.learn.base.errors import LinvizError, require_choice
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoreboard import Result, Scoreboard
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.validation import check_knn
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings

SUFFIX = ".linviz"
VERSION = 1
_FORMAT = "linviz experiment"
_DOCUMENT = "experiment.json"


@dataclass(frozen=True)
class DataCard:
    """All that an experiment knows of its data set, which it does not contain."""

    location: Location
    fingerprint: str
    name: str
    classes: tuple[str, ...]
    shape: Shape

    @classmethod
    def of(cls, dataset: Dataset, location: Location) -> "DataCard":
        return cls(location, dataset.fingerprint, dataset.name, dataset.classes, dataset.shape)


@dataclass(eq=False)
class Experiment:
    data: DataCard
    split: SplitSettings = field(default_factory=SplitSettings)
    features: str = "pixels"
    settings: Settings = field(default_factory=Settings)
    k: int = 7
    metric: str = "l1"
    selected: int | None = None
    runs: dict[int, Run] = field(default_factory=dict)
    """By a number that is never used twice."""
    current_run: int | None = None
    scoreboard: Scoreboard = field(default_factory=Scoreboard)


def _relative(location: Location, path: Path) -> str | None:
    with suppress(ValueError):  # Another drive.
        if location.is_path:
            return Path(os.path.relpath(location.where, path.absolute().parent)).as_posix()
    return None


def save_experiment(experiment: Experiment, path: Path) -> None:
    data = experiment.data
    records = {number: run_to_record(run) for number, run in experiment.runs.items()}
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "data": {
            "location": data.location.where,
            "relative": _relative(data.location, path),
            "side": data.location.side,
            "fingerprint": data.fingerprint,
            "name": data.name,
            "classes": data.classes,
            "shape": data.shape,
        },
        "split": asdict(experiment.split),
        "features": experiment.features,
        "settings": asdict(experiment.settings),
        "knn": {"k": experiment.k, "metric": experiment.metric},
        "selected": experiment.selected,
        "runs": [{"number": number, **facts} for number, (facts, _) in records.items()],
        "current_run": experiment.current_run,
        "scoreboard": asdict(experiment.scoreboard),
    }
    with writing(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1, default=lambda n: n.item()))
        for number, (_, arrays) in records.items():
            for name, values in arrays.items():
                with archive.open(f"runs/{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, values, allow_pickle=False)


def _data_card(facts: dict[str, Any], path: Path) -> DataCard:
    location = Location(str(facts["location"]), facts["side"])
    if facts["relative"] and not os.path.exists(location.where):
        beside = os.path.abspath(path.parent / facts["relative"])
        location = replace(location, where=beside) if os.path.exists(beside) else location
    height, width, channels = map(int, facts["shape"])
    classes = tuple(map(str, facts["classes"]))
    return DataCard(
        location, facts["fingerprint"], str(facts["name"]), classes, (height, width, channels)
    )


def _scoreboard(facts: dict[str, Any]) -> Scoreboard:
    def result(row: dict[str, Any]) -> Result:
        scores = {
            part: Score(**row[part]) if row[part] else None for part in ("validation", "test")
        }
        return Result(**{**row, **scores, "split": SplitSettings(**row["split"])})

    return Scoreboard(**{**facts, "results": [result(row) for row in facts["results"]]})


def _experiment(document: dict[str, Any], arrays: Npz, path: Path) -> Experiment:
    data = _data_card(document["data"], path)
    runs = {
        int(facts["number"]): run_from_record(
            facts, arrays, f"runs/{facts['number']}/", data.shape, len(data.classes)
        )
        for facts in document["runs"]
    }
    require_choice("The features", document["features"], REPRESENTATIONS)
    check_knn([document["knn"]["k"]], document["knn"]["metric"])
    return Experiment(
        data=data,
        split=SplitSettings(**document["split"]),
        features=document["features"],
        settings=Settings(**document["settings"]),
        k=document["knn"]["k"],
        metric=document["knn"]["metric"],
        selected=None if document["selected"] is None else int(document["selected"]),
        runs=runs,
        current_run=document["current_run"] if document["current_run"] in runs else None,
        scoreboard=_scoreboard(document["scoreboard"]),
    )


def load_experiment(path: Path) -> Experiment:
    with reading(path):
        try:
            archive = ZipFile(path)
        except BadZipFile:
            raise BadFileError("it is cut short, or is not a linviz experiment") from None
        with archive:
            arrays = Npz(archive)
            document = (
                json.loads(archive.read(_DOCUMENT)) if _DOCUMENT in archive.namelist() else {}
            )
            if document.get("format") != _FORMAT:
                raise BadFileError("it is not a linviz experiment")
            if document["version"] > VERSION:
                raise BadFileError(
                    f"a newer linviz saved it, in format version {document['version']}, and this "
                    f"one reads up to version {VERSION}. Update linviz to open it"
                )
            try:
                return _experiment(document, arrays, path)
            except LinvizError as error:  # A setting's own check knows nothing of the file.
                raise BadFileError(f"it has a bad setting. {str(error).rstrip('.')}") from None
