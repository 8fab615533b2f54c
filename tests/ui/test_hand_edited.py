"""An experiment with any one field edited by hand is refused with a message, or shows in full.

Each field is given each bad value, and all of those files are read. A seeded sample of the ones
that can be read is then shown in the window; LINVIZ_EDITS sets its size.
"""

import json
import os
import random
from copy import deepcopy
from functools import reduce
from operator import getitem
from zipfile import ZipFile

import pytest

from linviz.files.experiments.archive import load_experiment
from linviz.learn.base.errors import LinvizError
from linviz.ui.app.toolbar import WORKSPACES
from linviz.ui.workspaces.validate import Validate
from tests.files.builders import npz, pictures

SHOWN = int(os.environ.get("LINVIZ_EDITS", 12))
VALUES = (None, "x", -1, 0, 10**30, 10**9, 1e308, [1])


def fields_of(facts, path=()):
    if isinstance(facts, dict | list):
        for key in facts if isinstance(facts, dict) else range(len(facts)):
            yield (*path, key)
            yield from fields_of(facts[key], (*path, key))


@pytest.fixture
def edit(start, tmp_path):
    """A window, the fields of a saved experiment, and a function that writes an edited copy."""
    images, labels = pictures(40, (4, 4, 3))
    user = start(place=npz(tmp_path / "set.npz", x=images, y=labels))
    user.session.training.change(steps=3, loss="svm")
    user.train()
    user.session.results.enter_knn(3, "l1")
    user.session.results.score_test(user.session.results.rows[0])
    user.settle()
    path = user.will_pick(tmp_path / "work.linviz")
    user.shortcut("Ctrl+S")
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    facts = json.loads(members["experiment.json"])

    def write(field, value):
        edited = deepcopy(facts)
        reduce(getitem, field[:-1], edited)[field[-1]] = value
        with ZipFile(path, "w") as archive:
            for name, content in (members | {"experiment.json": json.dumps(edited)}).items():
                archive.writestr(name, content)
        return path

    return user, list(fields_of(facts)), write


def show_everything(user):
    for workspace in WORKSPACES:
        user.bench.show_workspace(workspace)
        user.settle()
        if workspace == "validate":
            validate = user.bench.findChild(Validate)
            for page in validate.tabs.buttons:
                validate.show_page(page)
                user.settle()
                user.window.grab()
        user.window.grab()


@pytest.mark.filterwarnings("error")
def test_each_edited_field_is_refused_or_shows(edit, qtbot):
    user, fields, write = edit
    readable = []
    for field in fields:
        for value in VALUES:
            try:
                load_experiment(write(field, value))
                readable.append((field, value))
            except LinvizError as error:
                assert "work.linviz" in str(error)
    faults = []
    for field, value in random.Random(0).sample(readable, min(SHOWN, len(readable))):
        with qtbot.captureExceptions() as caught:
            user.drop(write(field, value))
            show_everything(user)
        faults += [(field, value, error) for _, error, _ in caught[:1]]
    assert not faults, "\n".join(map(repr, faults))
