import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.ui.user import RIGHT, Key

CORNER = np.array([1.9, -1.9])


@pytest.fixture
def canvas(user):
    user.go_to("plane")
    return user.pane("Decision regions").canvas


def summary(user):
    return user.pane("Decision regions").subtitle.text()


def test_points_are_added_dragged_and_deleted(user, canvas):
    plane, table = user.session.plane, user.pane("Points").table
    count = len(plane.points)
    user.choose(user.pane("Set-up").brush, "■")
    user.click(canvas, canvas.to_screen(CORNER))
    assert (table.rows.length, plane.labels[-1]) == (count + 1, 1)
    user.drag(canvas, canvas.to_screen(CORNER), canvas.to_screen(-CORNER))
    assert plane.points[-1] == pytest.approx(-CORNER, abs=0.03)
    user.click(canvas, canvas.to_screen(-CORNER), RIGHT)
    assert table.rows.length == count


def test_points_by_keyboard(user, canvas):
    plane, count = user.session.plane, len(user.session.plane.points)
    user.press(canvas, *[Key.Key_Right, Key.Key_Down] * 19, Key.Key_Space)
    user.press(canvas, Key.Key_Space, Key.Key_Left, Key.Key_Space)
    assert plane.points[-1] == pytest.approx([1.8, -1.9])
    user.press(canvas, Key.Key_Delete)
    assert len(plane.points) == count


def test_arrows_and_sliders_set_the_weights(user, canvas):
    plane, weights = user.session.plane, user.pane("W and b")
    user.click(weights.zero)
    assert "data loss 2.000 · penalty 0.000" in summary(user)
    user.drag(canvas, canvas.arrows()["weights", 0][1], canvas.to_screen(np.array([1, 0.5])))
    assert plane.model.W[0] == pytest.approx([1, 0.5], abs=0.03)
    tip = canvas.arrows()["bias", 2][1]
    user.drag(canvas, tip, tip - QPointF(0, 40))
    assert plane.model.b[2] > 0
    user.slide(weights.cells[1, 1][0], 1)
    assert plane.model.W[1, 1] == 4
    scores = plane.points @ plane.model.W.T + plane.model.b
    own = scores[np.arange(len(scores)), plane.labels][:, None]
    loss = (np.maximum(0, scores - own + 1).sum(axis=1) - 1).mean()
    assert f"data loss {loss:.3f}" in summary(user)


@pytest.mark.parametrize(("shape", "terms"), [("Ring", "Polar"), ("XOR", "Quadratic")])
def test_other_features_solve_what_a_line_cannot(user, canvas, shape, terms):
    options, plane = user.pane("Set-up"), user.session.plane
    user.click(options.classes.buttons[2])
    user.choose(options.shape, shape)
    user.click(user.toolbar.train)
    user.until(lambda: plane.steps > 100)
    assert plane.scored.wrong.mean() > 0.15
    user.choose(options.terms, terms)
    user.until(lambda: summary(user).startswith("0 of"))
    user.click(user.toolbar.step)
    assert not plane.running
    assert not user.session.training.runs


def test_knn_lists_the_neighbours_of_the_cursor(user, canvas):
    options, plane = user.pane("Set-up"), user.session.plane
    user.click(options.new_data)
    user.click(options.method.buttons["knn"])
    user.click(options.metrics.buttons["l1"])
    user.type(options.k, "4")
    user.hover(canvas)
    user.settle()
    nearest = np.sort(np.abs(plane.points - plane.probe.round(2)).sum(axis=1))[:4]
    rows = user.pane("Points").table.rows
    assert [rows.cell(at, 3) for at in range(rows.length)] == [f"{d:.2f}" for d in nearest]
    assert not user.toolbar.train.isEnabled()
