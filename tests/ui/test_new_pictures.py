import csv
import shutil
import threading

import numpy as np
import pytest

from linviz.files import new_pictures
from linviz.files.class_folders import folder_names
from linviz.ui.app.pretrained_dialog import PretrainedDialog
from linviz.ui.workspaces.common.viewer import Viewer
from tests.files.builders import encoded, pack, photo_tree, put
from tests.ui.user import Key


@pytest.fixture
def folder(user, tmp_path):
    """Twelve of the validation images, as files."""
    problem = user.session.data.problem
    for number, index in enumerate(problem.split.validation[:12]):
        put(tmp_path / f"new/IMG_{number:02}.png", encoded(problem.dataset.images[index]))
    return tmp_path / "new"


def captions(user):
    grid = user.bench.new_pictures.grid
    return [grid.tile(at).caption for at in range(grid.count)]


def expected(user):
    """By the code that classifies the set's own images."""
    problem = user.session.data.problem
    found = user.session.new_pictures.classifier.predictions(problem, "validation")
    return [problem.classes[label] for label in found.predicted[:12]]


def test_dropped_pictures_follow_the_vote_and_then_the_model_in_view(user, folder):
    problem, pane = user.session.data.problem, user.bench.new_pictures
    put(folder / "torn.jpg", b"\xff\xd8\xff")
    user.drop(folder)
    assert user.session.data.problem is problem and pane.isVisible()
    assert "Left out: 1 item" in user.notice("new pictures")
    assert "kNN" in pane.source.text() and captions(user) == expected(user)
    run = user.train()
    assert run.name in pane.source.text() and captions(user) == expected(user)

    user.choose(pane.orders, "Least sure")
    sure = [int(pane.grid.tile(at).detail[:-1]) for at in range(12)]
    assert sure == sorted(sure) and sure[0] < sure[-1]
    user.click_cell(pane.grid, 0)
    forward = user.session.query_scores.forward
    assert pane.grid.tile(0).strong and f"{forward.probabilities.max():.0%}" == f"{sure[0]}%"
    user.press(pane.grid, Key.Key_Space)
    assert user.window.findChild(Viewer).name.text() == user.session.query.query.subject.name
    user.window.findChild(Viewer).close()

    name = captions(user)[0]
    user.choose(pane.classes, f"{name} (")
    assert captions(user) == [name] * expected(user).count(name)
    user.click(pane.back)
    assert user.browser.isVisible() and not pane.isVisible()
    user.click(user.browser.to_new)
    user.click(pane.dismiss)
    assert user.browser.isVisible() and not user.browser.to_new.isVisible()


def test_they_follow_the_features_and_go_with_the_set(user, folder):
    user.drop(pack(folder, "zip"))
    user.session.requests.change_features("hog")
    user.settle()
    assert captions(user) == expected(user)
    user.choose(user.toolbar.data, "fashion-small")
    assert user.browser.isVisible() and user.notice("new pictures") == ""


def test_panes_that_come_back_as_the_set_goes_draw_the_next_set(user, folder):
    user.train()
    user.drop(folder)
    templates, seen = user.pane("Templates"), []
    user.click(user.pane("Nearest neighbours").enlarge_button)
    templates.refreshed.connect(lambda: seen.append(user.session.data.card.name))
    user.choose(user.toolbar.data, "fashion-small")
    assert templates.isVisible() and set(seen) == {"fashion-small"}


def test_the_table_and_the_copies_overwrite_nothing(user, folder, tmp_path):
    pane = user.bench.new_pictures
    user.will_pick(folder)
    user.menu("File", "Classify New")
    table = user.will_pick(tmp_path / "out.csv")
    user.click(pane.table)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [row["predicted"] for row in rows] == expected(user)
    user.will_pick(folder / "IMG_00.png")
    user.click(pane.table)
    assert "Cannot write" in user.notice()

    target = user.will_pick(tmp_path / "sorted")
    mine = put(target / rows[0]["predicted"] / "IMG_00.png", b"mine")
    (folder / "IMG_11.png").unlink()
    user.click(pane.folders)
    assert "Copied 11" in user.notice("new pictures") and "IMG_11" in user.notice("new pictures")
    user.click(pane.folders)
    assert "Already there: 11" in user.notice("new pictures") and mine.read_bytes() == b"mine"
    for row in rows[:11]:
        copy = target / row["predicted"] / row["file"].replace("00", "00 (2)")
        assert copy.read_bytes() == (folder / row["file"]).read_bytes()


def test_class_names_become_distinct_folders_that_stay_inside():
    classes = ["../up", "a/b", "a:b", "Cat", "cat", "..", "NUL", "é" * 300]
    safe = ["_up", "a_b", "a_b (2)", "Cat", "cat (2)", "_", "_NUL", "é" * 100]
    assert folder_names(classes) == safe


def test_cancelled_encoding_can_go_on(user, folder, monkeypatch):
    vectors, release = new_pictures.NewPictures.vectors, threading.Event()
    monkeypatch.setattr(
        new_pictures.NewPictures, "vectors", lambda *given: release.wait(60) and vectors(*given)
    )
    user.drop(folder, wait=False)
    user.until(lambda: user.session.new_pictures.encoding.busy)
    user.until(lambda: any(bar.isVisible() for bar in user.job_bars()))
    user.click(next(bar for bar in user.job_bars() if bar.isVisible()).cancel, wait=False)
    release.set()
    user.settle()
    assert captions(user) == [""] * 12 and not user.bench.new_pictures.table.isEnabled()
    user.click(user.bench.new_pictures.go_on)
    assert captions(user) == expected(user)


@pytest.mark.parametrize("packed", [False, True])
def test_a_set_opens_as_a_set_and_offers_its_unlabelled_pictures(user, tmp_path, packed):
    paths = [f"train/{kind}.{n}.png" for kind in ("cat", "dog") for n in range(9)]
    photo_tree(tmp_path / "pets", [*paths, "test/1.png", "test/2.png"])
    user.drop(pack(tmp_path / "pets", "zip") if packed else tmp_path / "pets")
    assert user.session.data.card.classes == ("cat", "dog")
    user.click(user.bench.notices.shown["reading"].buttons["Classify 2 unlabelled"])
    names = user.session.new_pictures.pictures.dataset.file_names
    assert [name[-10:] for name in names] == ["test/1.png", "test/2.png"]
    assert set(captions(user)) <= {"cat", "dog"}


def test_pretrained_features_come_from_the_originals(toy_weights, start, tmp_path):
    rng = np.random.default_rng(0)
    for name in (f"{kind}/{n}.png" for kind in ("cat", "dog") for n in range(5)):
        put(tmp_path / "pets" / name, encoded(rng.integers(0, 256, (80, 90, 3), np.uint8)))
    user = start(place=tmp_path / "pets")
    user.session.requests.change_features("pretrained")
    user.settle()
    user.click(user.window.findChild(PretrainedDialog).start)
    user.train()
    user.drop(shutil.copytree(tmp_path / "pets/cat", tmp_path / "new"))
    user.click_cell(user.bench.new_pictures.grid, 2)
    scores = user.session.query_scores.forward.scores
    np.testing.assert_allclose(user.session.new_pictures.found.scores[2], scores, atol=1e-3)
