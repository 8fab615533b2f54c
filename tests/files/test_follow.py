"""An experiment follows its folder as photos are added, deleted, renamed and moved."""

import random
from dataclasses import replace

import numpy as np
import pytest

from linviz.files.experiments.archive import load_experiment, save_experiment
from linviz.files.experiments.experiment import DataCard, Experiment, problem_for
from linviz.files.experiments.follow import DataChanges, follow, is_same_set
from linviz.files.library import Location, open_dataset
from linviz.learn.base.work import silent
from linviz.learn.data.dataset import PARTS
from linviz.learn.data.roster import Roster
from linviz.learn.data.split import SplitSettings
from tests.files.builders import encoded, put
from tests.learn.builders import dataset_of, noise, trained


def photo(path, seed):
    return put(path, encoded(noise(6, 6, 3, seed=seed)))


@pytest.fixture
def folder(tmp_path):
    for n in range(60):
        photo(tmp_path / "pets" / ("cat", "dog", "emu")[n % 3] / f"{n}.png", n)
    return tmp_path / "pets"


def reopen(folder, experiment=None):
    dataset = open_dataset(location := Location(str(folder)))
    card = DataCard.of(dataset, location)
    if experiment:  # Through a file, so that all that is needed is known to be stored.
        save_experiment(experiment, path := folder.parent / "work.linviz")
        experiment = load_experiment(path)
        assert is_same_set(experiment.data, card)
    followed = follow(experiment or Experiment(card), dataset, card)
    return followed, problem_for(followed.dataset, followed.experiment, silent)


def parts(problem):
    images = problem.dataset.images
    return {images[at].tobytes(): part for part in PARTS for at in problem.split.part(part)}


@pytest.mark.parametrize("seed", range(6))
def test_known_photos_never_change_their_part(folder, seed):
    pick, (followed, problem) = random.Random(seed), reopen(folder)
    experiment = replace(followed.experiment, split=SplitSettings(val=[None, 9][seed % 2]))
    followed, problem = reopen(folder, experiment)
    followed.experiment.runs[1] = trained(problem, steps=2)
    for turn in range(5):
        before, files = parts(problem), sorted(folder.glob("*/*.png"))
        gone, renamed, moved = pick.sample(files, 3)
        gone.unlink()
        renamed.rename(renamed.with_stem(f"a{turn}"))
        moved.rename(folder / ("dog" if moved.parent.name == "cat" else "cat") / moved.name)
        for n in range(added := pick.randrange(8)):
            photo(folder / "emu" / f"new{turn}-{n}.png", 100 + 10 * turn + n)
        followed, problem = reopen(folder, followed.experiment)
        assert followed.changes == DataChanges(added=added, removed=1, relabelled=1)
        now = parts(problem)
        assert len(now) == len(problem.dataset)
        assert all(now.get(image, part) == part for image, part in before.items())
        run = followed.experiment.runs[1]
        assert run.fits(problem) and run.predates_data
    again, same = reopen(folder, followed.experiment)
    assert not again.changes and parts(same) == now


def test_a_new_class_is_dealt_out_in_proportion_and_comes_last(folder):
    followed, problem = reopen(folder)
    followed.experiment.runs[1] = trained(problem, steps=2)
    for n in range(20):
        photo(folder / "ant" / f"{n}.png", 100 + n)
    followed, problem = reopen(folder, followed.experiment)
    assert problem.classes == ("cat", "dog", "emu", "ant")
    assert [problem.dataset.counts(problem.split.part(p))[3] for p in PARTS] == [13, 3, 4]
    assert not followed.experiment.runs[1].fits(problem)


def test_a_renamed_class_keeps_its_template_even_if_it_now_sorts_last(folder):
    followed, old = reopen(folder)
    run = followed.experiment.runs[1] = trained(old, steps=30)
    (folder / "cat").rename(folder / "tabby")
    followed, problem = reopen(folder, followed.experiment)
    assert followed.changes == DataChanges(renamed_classes={"cat": "tabby"})
    kept = followed.experiment.runs[1]
    assert kept.classes == problem.classes == ("tabby", "dog", "emu")
    assert kept.fits(problem) and not kept.predates_data
    train = problem.split.train
    right = (
        kept.scores(kept.history.latest.model, problem, train).argmax(1) == problem.labels[train]
    )
    assert right.mean() == run.history.latest.evaluation.train_accuracy == 1
    assert reopen(folder, followed.experiment)[1].classes == problem.classes


def test_an_edited_photo_stays_and_a_copy_joins_its_original(folder):
    followed, old = reopen(folder)
    names = old.dataset.file_names
    edited, *copied = (names[at] for at in old.split.test[:6])
    followed.experiment.selected = names.index(selected := names[old.split.train[-1]])
    followed.experiment.seen[old.split.train] = True
    photo(folder / edited, 999)
    for name in copied:
        put((folder / name).with_name(f"0 copy of {name[4:]}"), (folder / name).read_bytes())
    followed, problem = reopen(folder, followed.experiment)
    assert followed.changes == DataChanges(added=5, edited=1)
    assert len(problem.split.test) == len(old.split.test) + 5
    assert problem.dataset.file_names.index(edited) in problem.split.test
    assert problem.dataset.file_names[followed.experiment.selected] == selected
    assert np.array_equal(np.flatnonzero(followed.experiment.seen), problem.split.train)


def test_a_photo_moved_to_the_test_folder_follows_it_and_is_known_to_be_seen(tmp_path):
    for n in range(24):
        photo(tmp_path / "set" / ("train", "test")[n >= 18] / "ab"[n % 2] / f"{n}.png", n)
    followed, old = reopen(tmp_path / "set")
    followed.experiment.seen[old.split.train] = True
    name = old.dataset.file_names[old.split.train[0]]
    (tmp_path / "set" / name).rename(tmp_path / "set" / name.replace("train", "test"))
    followed, problem = reopen(tmp_path / "set", followed.experiment)
    assert followed.changes == DataChanges(moved_between_splits=1)
    assert (len(problem.split.test), followed.experiment.seen[problem.split.test].sum()) == (7, 1)


def test_other_photos_in_the_same_place_are_another_set(folder):
    before = reopen(folder)[0].experiment.data
    for n, path in enumerate(folder.glob("*/*.png")):
        photo(path, 500 + n)
    assert not is_same_set(before, reopen(folder)[0].experiment.data)


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 3, 1), (32, 32, 3)])
def test_any_one_changed_pixel_gives_another_identity(shape):
    size = int(np.prod(shape))
    images = np.concatenate([np.zeros((1, size)), np.eye(size), 128 * np.eye(size)])
    contents = Roster.of(dataset_of(images.reshape(-1, *shape), np.zeros(len(images)))).contents
    assert len(set(contents.tolist())) == len(images)
