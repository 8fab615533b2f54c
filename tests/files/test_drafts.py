from dataclasses import replace

import pytest

from linviz.files.experiments import drafts as module
from linviz.files.experiments.drafts import Drafts, document_key
from linviz.learn.base.errors import LinvizError
from tests.files.builders import put


@pytest.fixture
def folder(home):
    return home / "drafts"


@pytest.fixture
def work(model):
    return model._loaded.experiment(model._run)


def test_work_is_there_at_once_and_after_a_restart(folder, work):
    drafts = Drafts(folder)
    drafts.put("a/key 猫", work)
    assert drafts.get("a/key 猫") is work
    drafts.flush()
    assert Drafts(folder).get("a/key 猫").data == work.data
    assert Drafts(folder).get("another") is None


def test_discarding(folder, work):
    drafts = Drafts(folder)
    drafts.put("key", work)
    drafts.flush()
    drafts.put("key", None)
    assert drafts.get("key") is None
    drafts.flush()
    assert list(folder.iterdir()) == []


def test_a_change_during_a_save_is_saved_next(folder, work, monkeypatch):
    drafts, save = Drafts(folder), module.save_experiment

    def save_and_change(experiment, path):
        save(experiment, path)
        if experiment is work:
            drafts.put("key", replace(work, k=2))

    monkeypatch.setattr(module, "save_experiment", save_and_change)
    drafts.put("key", work)
    drafts.flush()
    drafts.flush()
    assert Drafts(folder).get("key").k == 2


def test_work_outlives_a_failed_save(folder, work):
    put(folder, "a file in the way")
    drafts = Drafts(folder)
    drafts.put("key", work)
    with pytest.raises(LinvizError, match="Cannot create"):
        drafts.flush()
    folder.unlink()
    drafts.flush()
    assert Drafts(folder).get("key").data == work.data


def test_a_damaged_draft_is_set_aside(folder, work):
    drafts = Drafts(folder)
    drafts.put("key", work)
    drafts.flush()
    put(next(folder.iterdir()), "damaged")
    with pytest.raises(LinvizError, match=r"not restored.*kept as"):
        drafts.get("key")
    assert drafts.get("key") is None
    assert [file.read_text() for file in folder.iterdir()] == ["damaged"]


def test_without_a_folder_nothing_is_kept(work):
    drafts = Drafts(None)
    drafts.put("key", work)
    drafts.flush()
    assert drafts.get("key") is None


def test_a_changed_file_has_another_key(tmp_path):
    path = put(tmp_path / "work.linviz", "one")
    key = document_key(path)
    assert document_key(path) == key
    assert document_key(put(path, "another")) != key
