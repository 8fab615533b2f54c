"""From a name or a path to a data set.

The readers are imported when first needed, so that a start on a named set does not wait for them.
"""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from linviz.files import cache
from linviz.files.experiments.included import read_included
from linviz.files.places import resource
from linviz.files.remote.catalogue import BUNDLED, REMOTES, known_name
from linviz.files.remote.download import download, download_folder, missing_files
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report, silent, stage
from linviz.learn.data.dataset import TEST, TRAIN, Dataset
from linviz.learn.data.reading import Reading, ReadingReport


@dataclass(frozen=True)
class Location:
    """A name from the catalogue or an absolute path, and how the user wants it read."""

    where: str
    side: int | None = None
    reading: Reading = field(default_factory=Reading, compare=False)

    @classmethod
    def of(cls, text: str | os.PathLike[str], side: int | None = None) -> "Location":
        """A file or folder that exists wins over a name of the same spelling."""
        path = os.path.expanduser(text)
        if os.path.exists(path):
            return cls(os.path.abspath(path), side)
        if name := known_name(os.fspath(text)):
            return cls(name, side)
        names = ", ".join((BUNDLED, *REMOTES))
        raise LinvizError(f"There is no file or folder {text}, and it is not one of {names}.")

    @property
    def is_path(self) -> bool:
        return self.where != BUNDLED and self.where not in REMOTES

    @property
    def is_lesson(self) -> bool:
        """Whether the images lie within a lesson's file."""
        return self.where.lower().endswith(".linviz") and not os.path.isdir(self.where)

    @property
    def needs_download(self) -> bool:
        if self.where not in REMOTES:
            return False
        unpacked = cache.cached_path("datasets", self.where)
        return not os.path.exists(unpacked) and bool(missing_files(self.where))


def _open_remote(name: str, side: int | None, report: Report) -> Dataset:
    remote = REMOTES[name]
    downloaded = (download_folder(name) / file.name for file in remote.files)
    sources = tuple(map(os.path.abspath, (*downloaded, cache.cached_path("datasets", name))))
    if side is None and (kept := cache.load("datasets", name)):
        classes = tuple(kept["classes"].tolist())
        return Dataset(
            remote.title,
            kept["images"],
            kept["labels"],
            classes,
            kept["origin"],
            source_files=sources,
        )
    from linviz.files.readers import read_dataset

    folder = download(name, stage(report, 0, 0.85))
    dataset = read_dataset(folder / remote.files[0].name, side, stage(report, 0.85, 1))
    dataset = replace(
        dataset, name=remote.title, classes=remote.classes or dataset.classes, source_files=sources
    )
    if side is None:
        arrays = {"images": dataset.images, "labels": dataset.labels, "origin": dataset.origin}
        cache.store(
            "datasets", name, {**arrays, "classes": np.array(dataset.classes)}, len(REMOTES)
        )
    return dataset


def _open_bundled(path: Path) -> Dataset:
    with np.load(path) as kept:
        labels = kept["y_train"], kept["y_test"]
        return Dataset(
            BUNDLED,
            np.concatenate([kept["x_train"], kept["x_test"]]),
            np.concatenate(labels, dtype=np.int32),
            tuple(kept["class_names"].tolist()),
            np.repeat(np.array([TRAIN, TEST], np.uint8), list(map(len, labels))),
            source_files=(os.path.abspath(path),),
            reading=ReadingReport("The classes and the splits come with the set."),
        )


def open_dataset(location: Location, report: Report = silent) -> Dataset:
    if location.where in REMOTES:
        return _open_remote(location.where, location.side, report)
    if location.is_lesson:
        return read_included(Path(location.where), location.side)
    path = Path(location.where) if location.is_path else resource("data", f"{BUNDLED}.npz")
    if location == Location(BUNDLED) and location.reading.source == Reading().source:
        return _open_bundled(path)
    from linviz.files.originals import OriginalFiles
    from linviz.files.readers.remembered import read_or_recall

    dataset = read_or_recall(path, location.side, report, location.reading)
    if not dataset.file_hashes:
        return dataset
    return replace(dataset, originals=OriginalFiles(path, location.reading, dataset))
