"""One draft on the disk: a small index, and parts that are each written once.

`draft.json` names the parts. A save writes the parts that are new, then replaces the index, then
deletes the parts that it no longer names, so a crash at any point leaves a whole draft.
"""

import json
import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from linviz.files.experiments import record, run_record
from linviz.files.experiments.bundle import Facts, checking, open_bundle, to_json, write_bundle
from linviz.files.experiments.document import Document
from linviz.files.experiments.experiment import Experiment
from linviz.files.experiments.scene import Scene
from linviz.files.experiments.scene_record import scene_records, scenes_from
from linviz.files.npy import Npz
from linviz.files.safety import make_folder, writing
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, silent
from linviz.learn.runs.run import Run
from linviz.learn.runs.training import Snapshot

INDEX = "draft.json"


@dataclass
class _StoredRun:
    frame_parts: list[str] = field(default_factory=list)
    frames: list[Snapshot] = field(default_factory=list)
    """The frames that those parts hold."""
    head: str = ""
    """The part with all else: the facts, the curves, and the state to go on from."""
    state: object = None

    @property
    def parts(self) -> list[str]:
        return [*self.frame_parts, self.head]

    def can_grow_into(self, run: Run) -> bool:
        """A run that has just ended is written anew in one piece, to keep the index short."""
        frames = run.history.frames
        return (frames if run.outcome else frames[: len(self.frames)]) == self.frames


def _state(run: Run) -> object:
    """Changes whenever the run's head must be written again. The name is in the index."""
    return run.history.latest, run.split, run.classes, run.note, run.predates_data


class DraftFolder:
    """Remembers what it has read or written. Use it from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = b""
        self._runs: dict[int, _StoredRun] = {}
        self._images: dict[str, tuple[object, str]] = {}
        """For the roster and for `seen`: what was stored, and in which part."""
        self._results: tuple[bytes, str] = b"", ""
        """The same for the scoreboard's lines, which would make the index five times as long."""
        self._scenes: tuple[tuple[Scene, ...], str] = (), ""
        self._original: DraftFolder | None = None

    def copied_as(self, id: str) -> "DraftFolder":
        """A new draft that will share this one's runs on the disk. Nothing is written yet."""
        copy = DraftFolder(self.folder.with_name(id))
        copy._original = self._original or self
        return copy

    @property
    def written(self) -> bool:
        return os.path.exists(self.folder / INDEX)

    def read_index(self) -> tuple[Document, Facts]:
        with checking(self.folder / INDEX):
            self._index = (self.folder / INDEX).read_bytes()
            facts = record.current_version(json.loads(self._index))
            return Document.from_facts(self.folder.name, facts["document"]), facts

    def load(self, with_runs: bool = True) -> tuple[Experiment, list[LinvizError]]:
        """The experiment with every run that can be read, and the errors of the others."""
        _, facts = self.read_index()
        errors = []
        with checking(self.folder / INDEX), ExitStack() as stack:
            parts = [self._open(name, stack)[1] for name in facts["images"].values()]
            if "results" in facts:
                results = self._open(facts["results"], stack)[0]
                facts["scoreboard"] |= results
                self._results = to_json(results), facts["results"]
            experiment = record.experiment_from(facts, partial(_joined, parts))
            for key, (value, _) in _image_parts(experiment).items():
                if key in facts["images"]:
                    self._images[key] = value, facts["images"][key]
            runs = record.numbered(facts["runs"]) if with_runs else {}
        if with_runs and (part := facts.get("scenes")):
            try:
                with open_bundle(self.folder / Path(str(part)).name) as (own, arrays):
                    experiment.scenes = scenes_from(own, arrays.get_if_present)
                self._scenes = experiment.scenes, part
            except LinvizError as error:
                errors.append(error)
        for number, own in runs.items():
            try:
                experiment.runs[number] = self._load_run(number, own)
            except LinvizError as error:
                errors.append(error)
        with checking(self.folder / INDEX):
            return record.made_consistent(experiment), errors

    def save(self, document: Document, experiment: Experiment, report: Report = silent) -> None:
        if self._index and not self.written:  # Somebody has deleted the folder.
            self._index, self._runs, self._images, self._results = b"", {}, {}, (b"", "")
            self._scenes = (), ""
        make_folder(self.folder)
        self._share_runs()
        for key, (value, arrays) in _image_parts(experiment).items():
            if key not in self._images or self._images[key][0] != value:
                self._images[key] = value, self._write(key, {}, arrays())
        for done, (number, run) in enumerate(experiment.runs.items()):
            report(done / len(experiment.runs), "Saving")
            self._save_run(number, run)
        self._runs = {number: self._runs[number] for number in experiment.runs}
        runs = [
            {"number": n, "name": experiment.runs[n].name, "parts": own.parts}
            for n, own in self._runs.items()
        ]
        images = {key: part for key, (_, part) in self._images.items()}
        facts = record.experiment_facts(experiment)
        results = self._save_results({"results": facts["scoreboard"]["results"]})
        facts["scoreboard"]["results"] = []
        facts |= {"document": document.facts(), "images": images, "results": results, "runs": runs}
        index = to_json(facts | {"scenes": self._save_scenes(experiment.scenes)})
        if index != self._index:
            with writing(self.folder / INDEX) as file:
                file.write(index)
            self._index = index
            self._delete_unnamed_parts()

    def _share_runs(self) -> None:
        """Parts never change, so hard links do for copies. A run without them is written anew."""
        if original := self._original:
            for number, stored in original._runs.items():
                with suppress(OSError):
                    for part in stored.parts:
                        os.link(original.folder / part, self.folder / part)
                    self._runs[number] = stored
            self._original = None

    def _save_results(self, results: Facts) -> str:
        if (text := to_json(results)) != self._results[0]:
            self._results = text, self._write("results", results, {})
        return self._results[1]

    def _save_scenes(self, scenes: tuple[Scene, ...]) -> str:
        if scenes != self._scenes[0]:
            facts, arrays = scene_records(scenes)
            self._scenes = scenes, self._write("scenes", {"scenes": facts}, arrays)
        return self._scenes[1]

    def _delete_unnamed_parts(self) -> None:
        named = {part for _, part in (*self._images.values(), self._results, self._scenes)}
        named.update(*(own.parts for own in self._runs.values()))
        for path in self.folder.glob("*.npz"):
            if path.name not in named:
                with suppress(OSError):
                    path.unlink()

    def _open(self, part: str, stack: ExitStack) -> tuple[Facts, Npz]:
        return stack.enter_context(open_bundle(self.folder / Path(part).name))

    def _write(self, kind: str, facts: Facts, arrays: dict[str, Array]) -> str:
        part = f"{kind}-{secrets.token_hex(4)}.npz"
        write_bundle(self.folder / part, facts, arrays.items())
        return part

    def _load_run(self, number: int, entry: Facts) -> Run:
        with checking(self.folder / INDEX), ExitStack() as stack:
            facts, arrays = zip(*(self._open(part, stack) for part in entry["parts"]), strict=True)
            run = run_record.run_from(facts[-1] | {"name": entry["name"]}, partial(_joined, arrays))
        *frame_parts, head = (Path(part).name for part in entry["parts"])
        self._runs[number] = _StoredRun(frame_parts, list(run.history.frames), head, _state(run))
        return run

    def _save_run(self, number: int, run: Run) -> None:
        stored, frames = self._runs.get(number), run.history.frames
        if stored is None or not stored.can_grow_into(run):
            stored = self._runs[number] = _StoredRun()
        if len(frames) > len(stored.frames):
            new = run_record.timeline_arrays(frames[len(stored.frames) :])
            stored.frame_parts.append(self._write(f"run{number}", {}, new))
            stored.frames = list(frames)
        if stored.state != _state(run):
            unevaluated = run_record.timeline_arrays(run.history.timeline[len(frames) :])
            arrays = run_record.run_arrays(run) | unevaluated
            stored.head = self._write(f"run{number}", run_record.run_facts(run), arrays)
            stored.state = _state(run)


def _image_parts(
    experiment: Experiment,
) -> dict[str, tuple[object, Callable[[], dict[str, Array]]]]:
    """For each part: a value that changes when it must be written again, and its arrays."""
    roster, seen = experiment.data.roster, experiment.seen
    if roster is None or seen is None:
        return {}
    asked = [kept.asked for kept in roster.kept_splits]
    identity = experiment.data.fingerprint, experiment.data.classes, roster.names.tobytes(), asked
    return {
        "roster": (identity, partial(record.roster_arrays, roster)),
        "seen": (seen.tobytes(), partial(record.seen_arrays, experiment)),
    }


def _joined(parts: list[Npz] | tuple[Npz, ...], name: str) -> Array | None:
    found = [values for part in parts if (values := part.get_if_present(name)) is not None]
    return np.concatenate(found) if len(found) > 1 else next(iter(found), None)
