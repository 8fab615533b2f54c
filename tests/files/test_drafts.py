import os
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from linviz.files.experiments import draft_folder
from linviz.files.experiments.archive import revision_of
from linviz.files.experiments.document import Document
from linviz.files.experiments.drafts import Drafts
from linviz.learn.base.errors import LinvizError
from linviz.learn.runs.run import new_run
from linviz.learn.runs.settings import Settings
from linviz.state.documents.upkeep import tidy
from tests.files.builders import put

DOCUMENT = Document("a1", places=("猫",))


@pytest.fixture
def drafts(home):
    return Drafts(home / "drafts")


@pytest.fixture
def work(model):
    experiment = model._loaded.experiment(model._run)
    return replace(experiment, seen=experiment.seen_in(experiment.data.roster))


def files(folder):
    return {path.name: path.read_bytes() for path in folder.folder.iterdir()}


def weights(run):
    return [(frame.step, frame.model.W.tobytes()) for frame in run.history.timeline]


def test_a_draft_comes_back_whole(drafts, work):
    drafts.open("a1").save(DOCUMENT, work)
    found, _, errors = drafts.load("a1")
    (summary,) = drafts.summaries()
    assert (summary.document, summary.data, summary.runs, errors) == (DOCUMENT, work.data, 1, [])
    assert weights(found.runs[1]) == weights(work.runs[1])
    assert np.array_equal(found.seen, work.seen)
    assert np.array_equal(found.data.roster.contents, work.data.roster.contents)


def test_a_click_or_a_new_name_writes_only_the_index(drafts, work):
    drafts.open("a1").save(DOCUMENT, work)
    found, folder, _ = drafts.load("a1")
    before = files(folder)
    folder.save(DOCUMENT, replace(found, k=2, runs={1: replace(found.runs[1], name="mine")}))
    assert [name for name, data in files(folder).items() if data != before.get(name)] == [
        "draft.json"
    ]
    assert drafts.load("a1")[0].runs[1].name == "mine"
    folder.save(DOCUMENT, replace(found, runs={}))
    assert not [name for name in files(folder) if name.startswith("run")]


@pytest.mark.parametrize("deleted_first", [False, True])
def test_a_copy_shares_the_runs_and_outlives_its_original(drafts, work, deleted_first):
    drafts.open("a1").save(DOCUMENT, work)
    found, original, _ = drafts.load("a1")
    copy = original.copied_as("b2")
    if deleted_first:
        drafts.delete("a1")
    copy.save(Document("b2"), found)
    assert {part.stat().st_nlink for part in copy.folder.glob("run*")} == {2 - deleted_first}
    drafts.delete("a1")
    assert weights(drafts.load("b2")[0].runs[1]) == weights(work.runs[1])


def test_a_growing_run_is_whole_after_every_save_and_continues_to_the_same_end(drafts, work, data):
    problem, folder, settings = data._problem, drafts.open("a1"), Settings(steps=400, batch=7)
    unbroken, run = new_run(problem, settings), new_run(problem, settings)
    for snapshot in unbroken.snapshots(problem):
        unbroken.history.record(snapshot)
    for steps in (1, 2, 90, 1, 1, 123, 400):
        for snapshot in islice(run.snapshots(problem), steps):
            run.history.record(snapshot)
        folder.save(DOCUMENT, replace(work, runs={1: run}))
        found, folder, _ = drafts.load("a1")
        assert weights(found.runs[1]) == weights(run)
        run = found.runs[1]
    assert (run.outcome, weights(run)) == ("finished", weights(unbroken))
    assert run.history.batch_losses == unbroken.history.batch_losses
    assert len(list(folder.folder.glob("run*"))) == 2


@pytest.mark.parametrize("parts_written", range(3))
def test_a_save_that_fails_midway_leaves_the_last_draft_and_can_be_repeated(
    drafts, work, monkeypatch, parts_written
):
    folder, write, left = drafts.open("a1"), draft_folder.write_bundle, [parts_written]
    folder.save(DOCUMENT, work)
    later = replace(work, runs={2: work.runs[1]}, seen=~work.seen)

    def fill_the_disk(*arguments):
        if not left[0]:
            raise LinvizError("full")
        left[0] -= 1
        write(*arguments)

    with monkeypatch.context() as patch, pytest.raises(LinvizError):
        patch.setattr(draft_folder, "write_bundle", fill_the_disk)
        folder.save(DOCUMENT, later)
    assert weights(drafts.load("a1")[0].runs[1]) == weights(work.runs[1])
    folder.save(DOCUMENT, later)
    assert weights(drafts.load("a1")[0].runs[2]) == weights(work.runs[1])


def test_a_draft_whose_folder_was_deleted_is_written_again(drafts, work):
    folder = drafts.open("a1")
    folder.save(DOCUMENT, work)
    shutil.rmtree(drafts.folder)
    folder.save(DOCUMENT, work)
    assert weights(drafts.load("a1")[0].runs[1]) == weights(work.runs[1])


def test_tidying_removes_only_leftovers_and_spare_copies(drafts, work, model, tmp_path):
    model.save(path := tmp_path / "work.linviz")
    copy = Document(path=path, revision=revision_of(path))
    for number in range(5):
        drafts.open(f"copy{number}").save(copy, work)
    drafts.open("edited").save(replace(copy, modified=True), work)
    drafts.open("orphan").save(replace(copy, path=tmp_path / "gone.linviz"), work)
    put(drafts.folder / "damaged" / "draft.json", "{")
    put(drafts.folder / "torn" / "run1-00.npz", "PK")
    partial = put(drafts.folder / "edited" / ".linviz-0123456789ab.partial", "PK")
    os.utime(partial, (0, 0))  # Windows tells an abandoned file by its age.
    tidy(drafts)
    kept = sorted(id.rstrip("0123456789") for id in drafts.ids())
    assert kept == ["copy", "copy", "copy", "damaged", "edited", "orphan"]
    assert not partial.exists()
