import csv
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication, QComboBox, QMenu

from linviz.files.readers import read_dataset
from linviz.ui.app.exporting import DATA_EXPORTS, Exporter
from tests.files.builders import photo_tree
from tests.ui.user import Key


def export(user, path, title):
    user.will_pick(path)
    user.menu("File", "Export", title)
    assert not user.notice()
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_panes_own_button_offers_png_and_svg(user, tmp_path):
    user.train()
    pane = user.pane("Data loss")
    for downs, name in ((2, "loss.png"), (3, "loss.svg")):
        user.will_pick(tmp_path / name)
        user.click(pane.export_button)
        user.press(pane.findChildren(QMenu)[-1], *[Key.Key_Down] * downs, Key.Key_Return)
    assert Image.open(tmp_path / "loss.png").width == 1920
    drawing = ElementTree.parse(tmp_path / "loss.svg")
    assert "validation" in [text.text for text in drawing.findall(".//{*}text")]
    assert max(len(line.get("points").split()) for line in drawing.findall(".//{*}polyline")) > 20


def test_svg_plots_are_plain_shapes_that_any_viewer_draws(user):
    user.train()
    user.go_to("validate", "k")
    user.click(user.pane("Accuracy against k").search)
    for place, title in (
        (["explore"], "Data loss"),
        (["explain"], "Loss by score"),
        (["validate", "k"], "Accuracy against k"),
    ):
        user.go_to(*place)
        pane = user.pane(title)
        before, drawing = pane.as_image(), ElementTree.fromstring(pane.as_svg())
        assert len(drawing.findall(".//{*}image")) == len(pane.findChildren(QComboBox))  # Arrows.
        for group in drawing.findall(".//{*}polyline/.."):
            assert group.get("transform").startswith("matrix(1,0,0,1,")
        assert all("sans-serif" in t.get("font-family") for t in drawing.findall(".//{*}text"))
        assert pane.as_image() == before


def test_copy_puts_the_pane_with_the_focus_on_the_clipboard(user):
    user.pane("Templates").tiles.setFocus()
    user.shortcut("Ctrl+C")
    assert QApplication.clipboard().image().width() == 1920
    assert "Templates" in user.bench.status.message.text()


def test_the_animation_has_a_frame_for_the_start_and_the_end(user, tmp_path):
    user.train()
    gif = Image.open(export(user, tmp_path / "forming.gif", "Templates Forming"))
    first = np.array(gif.convert("RGB"))
    gif.seek(gif.n_frames - 1)
    assert gif.n_frames > 15
    assert (np.array(gif.convert("RGB")) != first).mean() > 0.3


def test_the_tables_hold_what_the_window_shows(user, tmp_path):
    run = user.train()
    neighbours = table(export(user, tmp_path / "n.csv", "Neighbours"))
    assert [float(row["L1_distance"]) for row in neighbours] == pytest.approx(
        user.session.query.answer.distances[:7]
    )
    assert len(table(export(user, tmp_path / "c.csv", "Curves"))) == run.plan.steps + 1
    assert len(table(export(user, tmp_path / "p.csv", "Predictions"))) == 100


def test_sealed_predictions_and_missing_runs_are_not_exported(user, tmp_path):
    path = user.will_pick(tmp_path / "out.csv")
    user.menu("File", "Export", "Curves")
    assert "Press Train" in user.notice()
    user.train()
    user.click(user.browser.parts.buttons["test"])
    user.menu("File", "Export", "Predictions")
    assert "sealed" in user.notice()
    assert not path.exists()


def test_exported_weights_load_again_with_the_same_accuracy(user, tmp_path):
    trained = user.train()
    user.drop(export(user, tmp_path / "weights.npz", "Weights"))
    assert user.session.training.run.outcome == "imported"
    assert user.session.training.run.validation_accuracy == trained.validation_accuracy


def test_a_students_matrix_shows_its_templates_and_accuracy(user, tmp_path, clothes):
    data = np.load(clothes)
    train, held = (data[f"x_{part}"].reshape(-1, 588) for part in ("train", "val"))
    centre = train.mean(axis=0)
    means = np.array([(train - centre)[data["y_train"] == at].mean(axis=0) for at in range(10)])
    matrix = np.vstack([means.T, -(means**2).sum(axis=1) / 2])
    np.save(user.will_pick(tmp_path / "W.npy"), matrix)
    user.menu("File", "Load Weights")
    guess = ((held - centre) @ matrix[:-1] + matrix[-1]).argmax(axis=1)
    assert user.session.training.run.validation_accuracy == (guess == data["y_val"]).mean()
    assert user.pane("Templates").tiles.count == 10


def test_exports_neither_replace_nor_join_the_open_set(start, tmp_path):
    folder = tmp_path / "pets"
    photo_tree(folder, [f"{name}/{n}.png" for name in "ab" for n in range(8)])
    user, before, photo = start(place=folder), read_dataset(folder), folder / "a" / "0.png"
    user.train()
    user.click_cell(user.browser.grid, 0)
    exporter, pane = Exporter(user.window.picker), user.pane("Templates")
    for page in ("duplicates", "doubts"):
        user.go_to("map", page)
    user.go_to("explore")
    exports = {
        name: partial(exporter.data, user.session, k) for k, (_, name, _) in DATA_EXPORTS.items()
    }
    exports["pane.png"] = partial(exporter.picture, pane, "png")
    errors = []
    user.session.failed.connect(errors.append)
    for name, export_it in exports.items():
        for target in (photo, folder / "b" / name):
            user.will_pick(target)
            export_it()
            user.settle()
        assert target.exists()
    assert ["data set itself" in str(error) for error in errors] == [True] * len(exports)
    after = read_dataset(folder)
    assert (after.fingerprint, after.skipped) == (before.fingerprint, ())
