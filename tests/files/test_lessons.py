import json
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem

import numpy as np
import pytest

from linviz.files.experiments.archive import load_experiment, save_experiment
from linviz.files.experiments.bundle import open_bundle
from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.experiments.follow import follow, is_same_set
from linviz.files.experiments.scene import ImagesView, QueryView, Scene, View, Words
from linviz.files.experiments.scene_record import scenes_from
from linviz.files.experiments.share import for_students
from linviz.files.library import Location, open_dataset
from linviz.files.remote import recognition
from linviz.files.remote.recognition import CIFAR10_FINGERPRINT, standard_name
from linviz.files.safety import BadFileError
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.problem import make_problem
from linviz.learn.runs.run import finished_run
from linviz.learn.runs.settings import Settings
from tests.files.builders import FIXTURES, pictures


def test_cifar10_is_recognized_in_a_folder(cifar_folder):
    dataset = open_dataset(Location(str(cifar_folder)))
    assert (standard_name(dataset), dataset.fingerprint) == ("cifar10", CIFAR10_FINGERPRINT)
    assert standard_name(replace(dataset, images=dataset.images ^ 1)) is None


def test_a_standard_set_in_another_order_gives_students_the_same_scene(monkeypatch, tmp_path):
    images, labels = pictures(90)
    official = Dataset("MNIST", images, labels, ("a", "b", "c"), np.zeros(90, np.uint8))
    monkeypatch.setitem(recognition._STANDARD, "mnist", ((8, 8, 3), 3, 90, images.mean()))
    order = np.random.RandomState(0).permutation(90)
    files = {"file_names": tuple(f"{n}.png" for n in order), "file_hashes": bytes(range(96)) * 30}
    folder = Dataset(
        "mine", images[order], 2 - labels[order], ("c", "b", "a"), official.origin, **files
    )
    problem = make_problem(folder)
    run, selected = finished_run(problem, Settings(steps=5)), int(problem.split.validation[2])
    scene = Scene(Words("one"), View(images=ImagesView(run=1, query=QueryView(selected))))
    card = DataCard.of(folder, Location(str(tmp_path / "mine")))
    own = Experiment(card, runs={1: run}, scenes=(scene,))
    save_experiment(for_students(own, folder, include=False), tmp_path / "lesson.linviz")

    lesson, theirs = (
        load_experiment(tmp_path / "lesson.linviz"),
        DataCard.of(official, Location("mnist")),
    )
    assert lesson.data.location.needs_download and is_same_set(lesson.data, theirs)
    followed = follow(lesson, official, theirs)
    view = followed.experiment.scenes[0].view.images
    split = followed.experiment.data.split(followed.dataset, view.split)
    assert not followed.changes and view.query.selected == order[selected]
    assert set(split.validation) == set(order[problem.split.validation])
    assert followed.experiment.runs[1].fits(make_problem(followed.dataset, split))


def test_a_shared_run_is_small_and_keeps_its_curves_and_the_scenes_step(tmp_path):
    images, labels = pictures(60, (64, 64, 3))
    dataset = Dataset("set", images, labels, ("a", "b", "c"), np.zeros(60, np.uint8))
    run = finished_run(make_problem(dataset), Settings(steps=100))
    shown = run.history.frames[17]
    scene = Scene(Words("one"), View(images=ImagesView(run=1, step=shown.step)))
    own = Experiment(DataCard.of(dataset, Location("mnist")), runs={1: run}, scenes=(scene,))
    save_experiment(for_students(own, dataset, include=False), tmp_path / "lesson.linviz")
    history = load_experiment(tmp_path / "lesson.linviz").runs[1].history
    (kept,) = (frame for frame in history.frames if frame.step == shown.step)
    assert np.array_equal(kept.model.W, shown.model.W) and len(history.frames) < 10
    assert history.evaluations == run.history.evaluations and len(history.evaluations) > 40


def fields_of(facts, path=()):
    """Of a long list, only the first entry."""
    if isinstance(facts, dict | list):
        for key in facts if isinstance(facts, dict) else range(len(facts))[: 1 if path else None]:
            yield (*path, key)
            yield from fields_of(facts[key], (*path, key))


@pytest.mark.parametrize("value", [None, "x", -1, 10**30, float("nan"), [1], {"a": 1}])
def test_an_edited_scene_is_read_or_refused_with_the_cause(value):
    with open_bundle(FIXTURES / "lesson-v2.linviz") as (facts, stored):
        arrays = {name: stored[name] for name in stored.names}
    refused = 0
    for scene in facts["scenes"]:
        for field in fields_of(scene):
            edited = deepcopy(scene)
            reduce(getitem, field[:-1], edited)[field[-1]] = value
            try:
                scenes_from(json.loads(json.dumps({"scenes": [edited]})), arrays.get)
            except (LinvizError, BadFileError):
                refused += 1
    assert refused > 100


def test_a_lesson_without_images_is_no_data_set():
    with pytest.raises(LinvizError, match="an experiment, not a data set"):
        open_dataset(Location(str(FIXTURES / "experiment-v2.linviz")))


def test_a_half_read_array_does_not_keep_the_file_open():
    """Windows could not replace the file for as long as an error held on to the array."""
    with open_bundle(FIXTURES / "lesson-v2.linviz") as (_, stored):
        half_read, file = stored.open(stored.names[0]), stored._archive.fp
    assert file.closed and not half_read.stream.closed
