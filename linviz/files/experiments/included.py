"""The images that a shared lesson carries within it."""

from pathlib import Path

import numpy as np

from linviz.files import limits
from linviz.files.experiments import fields
from linviz.files.experiments.bundle import Facts, open_bundle
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array
from linviz.learn.data.dataset import PARTS, Dataset
from linviz.learn.data.reading import ReadingReport


def included_records(dataset: Dataset) -> tuple[Facts, dict[str, Array]]:
    arrays: dict[str, Array] = {
        "included/images": dataset.images,
        "included/labels": dataset.labels.astype(np.int16),
        "included/origin": dataset.origin.astype(np.uint8),
    }
    return {"file_names": dataset.file_names}, arrays


def read_included(path: Path, side: int | None) -> Dataset:
    with open_bundle(path) as (facts, stored):
        if "included/images" not in stored.names:
            raise BadFileError("it is an experiment, not a data set. Open it in the window")
        data, arrays = facts["data"], stored.get_if_present
        header, classes = stored.open("included/images"), fields.class_names(data)
        count, shape = header.shape[0], fields.image_shape(data)
        limits.check_amount(count, int(np.prod(header.shape, dtype=float)))
        if side not in (None, shape[0]):
            raise BadFileError(f"it holds its images at {shape[0]} pixels a side only")
        names = tuple(map(str, facts["included"]["file_names"]))
        if not count or len(names) not in (0, count):
            raise BadFileError("its images and their names do not fit together")
        scale = fields.scale(data.get("scale"))
        return Dataset(
            fields.text(data, "name"),
            fields.array(arrays, "included/images", (count, *shape), np.uint8),
            fields.below(arrays, "included/labels", (count,), len(classes)),
            classes,
            fields.below(arrays, "included/origin", (count,), len(PARTS)),
            names,
            reading=ReadingReport("The images come with the lesson.", scale=scale),
        )
