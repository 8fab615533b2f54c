"""Work from the first release, which read some sets differently from today."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.library import Location, open_dataset
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.reading import Reading


def read_for(location: Location, report: Report) -> tuple[Dataset, DataCard]:
    """The set as its work knows it. The first rules are given up where today's read it alike."""
    today = replace(location, reading=Reading())
    if location.reading.rules == 1 and not location.is_path:
        location = today
    dataset = open_dataset(location, report)
    if location.reading.rules == 1:
        with suppress(LinvizError):
            now = open_dataset(today, report)
            if now.fingerprint == dataset.fingerprint and np.array_equal(
                now.images, dataset.images
            ):
                dataset, location = now, today
    return dataset, DataCard.of(dataset, location)


def with_rules_of(card: DataCard, experiment: Experiment) -> Experiment:
    """The experiment, with its set taken to have been read as `card` was."""
    location = replace(experiment.data.location, reading=card.location.reading)
    return replace(experiment, data=replace(experiment.data, location=location))
