"""The line and the dialog that show how a set was read."""

import json
import zipfile

import numpy as np
import pytest

from linviz.files.experiments.archive import load_experiment
from linviz.ui.app.reading_dialog import ReadingDialog
from tests.files.builders import FIXTURES, csv_text, npz, photo_tree, pictures, put
from tests.learn.builders import dataset_of

KINDS = ("cat", "dog")


def dialog_of(user):
    shown = [each for each in user.window.findChildren(ReadingDialog) if each.isVisible()]
    user.settle()
    if shown:
        user.until(lambda: shown[0].preview.job.idle)
    return shown[0] if shown else None


def choose(user, dialog, choice, start):
    user.choose(choice, start)
    user.until(lambda: dialog.preview.job.idle)


def classes(dialog):
    return [heading.split("\n")[0] for heading in dialog.classes.headings]


@pytest.fixture
def pets(tmp_path):
    photo_tree(tmp_path / "pets", [f"{kind}/{kind}{n}.png" for kind in KINDS for n in range(10)])
    return tmp_path / "pets"


@pytest.fixture
def stray(tmp_path):
    """One of its classes is found only among the test pictures."""
    paths = [f"{p}/{kind}/{n}.png" for p in ("train", "test") for kind in KINDS for n in range(6)]
    photo_tree(tmp_path / "stray", [*paths, "test/emu/1.png", "test/emu/2.png"])
    return tmp_path / "stray"


def test_a_clear_set_gets_one_line_once_which_leads_to_the_dialog(start, home, pets):
    user = start(home, pets)
    assert dialog_of(user) is None
    assert user.notice("reading") == user.session.data.problem.dataset.reading.sentence != ""
    user.click(user.bench.notices.shown["reading"].buttons["See or change…"])
    dialog, problem = dialog_of(user), user.session.data.problem
    assert dialog.classes.headings == ["cat\n10 pictures", "dog\n10 pictures"]
    shown = {picture.tobytes() for row in dialog.classes.pictures for picture in row}
    assert shown and not shown & {problem.dataset.images[at].tobytes() for at in problem.split.test}
    user.click(dialog.cancel)
    user.quit()
    assert start(home, pets).notice("reading") == ""


def test_an_unclear_set_waits_for_one_click_and_never_asks_again(start, home, stray):
    user = start(home, stray)
    dialog = dialog_of(user)
    assert "emu" in dialog.doubts.text() and user.session.data.card.name == "fashion-small"
    user.click(dialog.cancel)
    user.drop(stray)
    user.click(dialog_of(user).use)
    assert user.session.data.card.classes == (*KINDS, "emu")
    user.quit()
    again = start(home, stray)
    assert (dialog_of(again), again.session.data.card.name) == (None, "stray")


def test_a_folder_is_left_out_and_the_choice_is_saved_with_the_experiment(start, stray, tmp_path):
    user = start(place=stray)
    dialog = dialog_of(user)
    choose(user, dialog, dialog.roles["test"], "Left out")
    assert classes(dialog) == list(KINDS) and not dialog.doubts.isVisible()
    user.click(dialog.use)
    path = user.will_pick(tmp_path / "work.linviz")
    user.menu("File", "Save Experiment")
    again = start(place=path)
    assert (len(again.session.data.problem.dataset), again.notice("missing")) == (12, "")


def test_a_class_in_several_splits_is_used_or_left_out(start, stray):
    user = start(place=stray)
    dialog = dialog_of(user)
    role, counts = dialog.roles["*/cat"], dialog.classes.headings
    assert (role.currentText(), role.count()) == ("Used", 2)
    choose(user, dialog, role, "Left out")
    assert classes(dialog) == ["dog", "emu"]
    choose(user, dialog, role, "Used")
    assert dialog.classes.headings == counts


def test_another_table_gives_other_classes_and_the_runs_are_kept(start, home, pets, tmp_path):
    rows = [(f"{kind}{n}.png", ("old", "young")[n % 2]) for kind in KINDS for n in range(10)]
    user = start(home, pets)
    user.session.training.change(steps=3)
    user.train()
    user.menu("File", "Classes and Splits")
    dialog = dialog_of(user)
    user.will_pick(put(tmp_path / "wrong.csv", "a,b\n1,2\n"))
    choose(user, dialog, dialog.source, "Another table")
    assert "wrong.csv" in dialog.doubts.text() and classes(dialog) == list(KINDS)
    user.will_pick(put(tmp_path / "ages.csv", csv_text([("file", "age"), *rows])))
    choose(user, dialog, dialog.source, "Another table")
    user.click(dialog.use)
    user.quit()
    again = start(home, pets)
    assert sorted(again.session.data.problem.classes) == ["old", "young"]
    assert again.session.training.runs[1].predates_data


@pytest.mark.parametrize("misread", [False, True])
def test_an_experiment_from_the_first_release_keeps_its_reading(start, tmp_path, misread):
    """That release left pixels from 0 to 16 as they were."""
    images, labels = pictures(30, (8, 8, 1))
    images = images // 16 if misread else images
    npz(tmp_path / "patterns.npz", x=images, y=labels)
    path = tmp_path / "old.linviz"
    with (
        zipfile.ZipFile(FIXTURES / "experiment-v1.linviz") as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        facts = json.loads(old.read("experiment.json"))
        facts["data"]["fingerprint"] = dataset_of(images, labels).fingerprint
        new.writestr("experiment.json", json.dumps(facts))
        for name in set(old.namelist()) - {"experiment.json"}:
            new.writestr(name, old.read(name))
    user = start(place=path)
    assert np.array_equal(user.session.data.problem.dataset.images, images)
    assert user.session.training.usable and not user.session.training.run.predates_data
    assert ("earlier linviz" in user.notice("reading")) == misread
    user.menu("File", "Save Experiment")
    assert load_experiment(path).data.location.reading.rules == (1 if misread else 2)
