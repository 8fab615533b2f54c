import errno
import json
import os
import shutil
import sys
import zipfile
from dataclasses import asdict, replace

import numpy as np
import pytest

from linviz import api
from linviz.files.experiments.archive import load_experiment, save_experiment
from linviz.files.library import open_dataset
from linviz.files.weights import read_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import silent
from linviz.learn.data.problem import make_problem
from linviz.learn.data.roster import Roster
from linviz.learn.evaluate.predictions import Knn, final_state
from linviz.learn.evaluate.scoring import Score
from linviz.learn.runs import training
from linviz.learn.runs.run import new_run
from linviz.learn.runs.settings import Settings
from tests.files.builders import FIXTURES, ODD_NAMES, npz, pictures, put


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.linviz"


def facts(run):
    """All that a run holds, in a form that can be compared."""
    history = run.history
    return {
        "plain": (run.name, run.settings, run.plan, run.split, run.note, run.outcome),
        "curves": (list(history.batch_losses), list(history.penalties), history.seconds),
        "timeline": [
            (f.step, f.model.W, f.model.b, f.evaluation and asdict(f.evaluation))
            for f in history.timeline
        ],
        "input": (run.representation.arrays(), run.scaler.mean, run.scaler.scale),
    }


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members.pop("experiment.json"))
    change(document, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"experiment.json": json.dumps(document), **members}.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("features", ["pixels", "hog", "patches"])
def test_a_run_comes_back_whole_and_scores_the_same(set_path, path, features):
    data = api.load(set_path, features=features, seed=4)
    model = api.train(data, loss="svm", steps=6)
    model.save(path)
    found = load_experiment(path)
    run = found.runs[found.current_run]
    np.testing.assert_equal(facts(run), facts(model._run))
    dataset = open_dataset(found.data.location)
    assert (found.data.fingerprint, found.data.classes) == (dataset.fingerprint, ODD_NAMES)
    problem = make_problem(dataset, found.split, run.representation)
    assert np.array_equal(problem.vectors, data._problem.vectors)
    assert final_state(run).predictions(problem, "test", silent).score == model.score("test")


def test_unfinished_diverged_and_imported_runs(data, model, path, tmp_path):
    problem, experiment = data._problem, model._loaded.experiment(model._run)
    for number, settings in ((4, Settings()), (9, Settings(lr=1e6, reg=1e3))):
        run = experiment.runs[number] = new_run(problem, settings)
        steps = training.train(problem, settings, run.plan, frozenset({0, 2}))
        for _, snapshot in zip(range(20), steps, strict=False):
            run.history.record(snapshot)
    np.save(tmp_path / "w.npy", model.weights)
    experiment.runs[10] = read_weights(tmp_path / "w.npy", problem)
    save_experiment(experiment, path)
    runs = load_experiment(path).runs
    assert [run.outcome for run in runs.values()] == ["finished", "", "diverged", "imported"]
    for number, run in experiment.runs.items():
        np.testing.assert_equal(facts(runs[number]), facts(run))


def test_a_run_without_validation_images(set_path, path):
    model = api.train(api.load(set_path, val=0), steps=4)
    model.save(path)
    np.testing.assert_equal(facts(load_experiment(path).runs[1]), facts(model._run))


def test_choices_and_the_scoreboard(data, model, path):
    experiment = replace(
        model._loaded.experiment(model._run), k=3, metric="l2", selected=np.int64(5)
    )
    board = experiment.scoreboard
    board.note_test(board.add(Knn(3, "l2").result(data._problem, silent)), Score(9, 12))
    board.note_choice()
    save_experiment(experiment, path)
    found = load_experiment(path)
    assert (found.k, found.metric, found.selected) == (3, "l2", 5)
    assert (found.split, found.settings) == (experiment.split, experiment.settings)
    assert asdict(found.scoreboard) == asdict(board)


def test_numpy_alone_reads_it_without_pickle(model, path):
    model.save(path)
    with np.load(path, allow_pickle=False) as stored:
        members = dict(stored)
    assert json.loads(members["experiment.json"])["version"] == 2
    assert np.array_equal(members["runs/1/weights"][-1], model.weights)


def test_data_that_moves_with_the_file_is_found(model, set_path, path, tmp_path):
    model.save(path)
    (tmp_path / "moved").mkdir()
    for file in (path, set_path):
        file.rename(tmp_path / "moved" / file.name)
    found = load_experiment(tmp_path / "moved" / path.name)
    assert found.data.location.where == str(tmp_path / "moved" / set_path.name)


def test_the_runs_show_without_the_data(model, set_path, path):
    model.save(path)
    set_path.unlink()
    found = load_experiment(path)
    assert found.data.location.where == str(set_path)
    assert np.array_equal(final_state(found.runs[1]).model.W, model.weights)


@pytest.mark.parametrize(
    ("owner", "name"), [(np.lib.format, "write_array"), (os, "fsync")], ids=["midway", "at the end"]
)
def test_a_full_disk_leaves_the_old_file_whole(model, path, monkeypatch, owner, name):
    model.save(path)
    before, files = path.read_bytes(), set(path.parent.iterdir())

    def full(*_, **__):
        assert path.read_bytes() == before  # As a kill at this moment would leave it.
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(owner, name, full)
    with pytest.raises(LinvizError, match=r"work\.linviz: no space left"):
        save_experiment(replace(model._loaded.experiment(model._run), k=1), path)
    assert (path.read_bytes(), set(path.parent.iterdir())) == (before, files)


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_saving_follows_a_link_and_replaces_only_files(model, path, tmp_path):
    (tmp_path / "link.linviz").symlink_to(put(path, "old"))
    model.save(tmp_path / "link.linviz")
    assert load_experiment(path).current_run == 1
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LinvizError, match="not an ordinary file"):
        model.save(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d, _: d.update(version=3, runs="changed"), "newer linviz.*version 3.*Update"),
        (lambda d, _: d.update(format="other"), "not a linviz experiment"),
        (lambda d, _: d.pop("split"), "lacks 'split'"),
        (lambda d, _: d["runs"][0]["plan"].update(lr=None), "'lr' must be a number"),
        (lambda d, _: d["runs"][0]["settings"].update(decay="no"), "decay must be true or false"),
        (lambda d, _: d["split"].update(ordered="false"), "order must be true or false"),
        (lambda d, _: d["runs"].append(d["runs"][0]), "the same number"),
        (lambda d, _: d["runs"][0].update(shape=[9, 8, 3]), "'mean' has the shape"),
        (lambda _, m: spoil(m, "runs/1/weights.npy"), "'weights' holds NaN"),
        (lambda _, m: spoil(m, "runs/1/batch_losses.npy"), "'batch_losses' holds NaN"),
        (lambda d, _: d["data"].update(shape=[9, 8, 3]), "other classes or images"),
        (lambda d, _: d["settings"].update(loss="other"), "loss must be one of"),
        (lambda d, _: d["knn"].update(k=0), "k must be"),
        (lambda _, members: members.pop("runs/1/mean.npy"), "lacks the array 'mean'"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(model, path, change, cause):
    model.save(path)
    rewrite(path, change)
    with pytest.raises(LinvizError, match=rf"work\.linviz.*{cause}"):
        load_experiment(path)


def spoil(members, name):
    members[name] = members[name][:-8] + b"\xff" * 8


@pytest.mark.parametrize("version", [1, 2])
def test_a_score_out_of_nothing_is_refused(path, version):
    shutil.copy(FIXTURES / f"experiment-v{version}.linviz", path)
    rewrite(path, lambda d, _: d["scoreboard"]["results"][0]["validation"].update(total=0))
    with pytest.raises(LinvizError, match="'total' must be"):
        load_experiment(path)


def test_format_version_2_still_opens():
    """The fixture stands for the files that people have saved. Never write it again."""
    found = load_experiment(FIXTURES / "experiment-v2.linviz")
    dataset = open_dataset(found.data.location)
    assert (found.data.fingerprint, found.k, found.selected) == (dataset.fingerprint, 3, 60)
    assert np.array_equal(found.data.roster.contents, Roster.of(dataset).contents)
    assert found.seen.sum() == 10_000
    assert [(run.outcome, run.history.latest.step) for run in found.runs.values()] == [
        ("finished", 6),
        ("", 4),
    ]
    assert found.runs[2].history.latest.velocity["W"].any()


def test_a_file_that_is_cut_short(model, path):
    model.save(path)
    with pytest.raises(LinvizError, match=r"work\.linviz: it is cut short"):
        load_experiment(put(path, path.read_bytes()[:-50]))


def test_format_version_1_still_opens(tmp_path, path):
    """The fixture stands for the files that people have saved. Never write it again."""
    images, labels = pictures(30, (8, 8, 1))
    npz(tmp_path / "patterns.npz", x=images, y=labels, class_names=ODD_NAMES)
    found = load_experiment(shutil.copy(FIXTURES / "experiment-v1.linviz", path))
    dataset = open_dataset(found.data.location)
    assert (found.data.fingerprint, found.data.classes) == (dataset.fingerprint, ODD_NAMES)
    assert (found.k, found.metric, found.selected, found.current_run) == (3, "l2", 5, 1)
    assert (found.scoreboard.looks, found.scoreboard.results[0].test) == (1, Score(6, 6))
    kinds = [(run.settings.loss, run.representation.name) for run in found.runs.values()]
    assert kinds == [("softmax", "pixels"), ("svm", "hog")]
    assert [frame.step for frame in found.runs[1].history.timeline] == [0, 1, 2, 3]
    problem = make_problem(dataset, found.split, "pixels")
    assert final_state(found.runs[1]).predictions(problem, "test", silent).score == Score(6, 6)
