import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from linviz.ui.workspaces.common.job_bar import JobBar
from tests.ui.user import Key


def flat(clothes, part):
    data = np.load(clothes)
    return data[f"x_{part}"].reshape(-1, 588).astype(float), data[f"y_{part}"]


def test_the_split_is_edited_and_an_impossible_one_refused(user):
    user.go_to("validate")
    pane = user.pane("Split")
    user.type(pane.fields["train"], "150")
    assert pane.diagram.sizes == {"train": 150, "validation": 100, "test": 100, "unused": 250}
    user.tick(pane.ordered)
    assert user.session.data.problem.split.train.tolist() == list(range(150))
    user.type(pane.fields["train"], "9,000")
    assert "9,000" in user.notice()
    assert pane.fields["train"].entry.text() == "150"


def test_accuracy_against_k_and_adopting_the_best(user, clothes):
    user.go_to("validate")
    pane = user.pane("Accuracy against k")
    user.click(pane.search)
    user.tick(pane.training)
    lines = {line.name: line for line in pane.plot.lines}
    for name, power in (("L1", 1), ("L2", 2)):
        oracle = KNeighborsClassifier(1, p=power).fit(*flat(clothes, "train"))
        assert lines[name].y[0] == pytest.approx(oracle.score(*flat(clothes, "val")))
        assert lines[f"{name} train"].y[0] == 1
    user.click(pane.adopt)
    (result,) = user.session.results.rows
    assert result.validation.accuracy == max(lines["L1"].y.max(), lines["L2"].y.max())
    assert (result.k, result.metric) == (user.session.query.k, user.session.query.metric)


def test_cross_validation_shows_its_folds(user, clothes):
    user.go_to("validate")
    user.tick(user.pane("Split").ordered)
    pane = user.pane("Accuracy against k")
    user.choose(pane.method, "5-fold")
    user.click(pane.search)
    wanted = cross_val_score(KNeighborsClassifier(1), *flat(clothes, "train"), cv=KFold(5))
    assert pane.plot.lines[0].y.reshape(5, -1)[:, 0] == pytest.approx(wanted)


def test_a_cell_of_the_sweep_opens_as_the_same_run(user):
    user.type(user.model.fields["epochs"], "3")
    user.go_to("validate", "sweep")
    pane = user.pane("Learning rate × λ")
    user.click(pane.start)
    assert "…" not in [pane.matrix.cells.cell(*divmod(at, 5)).text for at in range(25)]
    assert user.pane("Templates along λ").rows.count == 50
    user.click_cell(pane.matrix, 7)
    run = user.session.training.run
    assert f"{run.validation_accuracy:.1%}" == pane.matrix.cells.cell(1, 2).text
    assert pane.matrix.cells.columns[2] == f"λ {run.plan.reg:g}"


def test_a_sweep_can_be_cancelled(user):
    user.type(user.model.fields["epochs"], "5000")
    user.go_to("validate", "sweep")
    pane = user.pane("Learning rate × λ")
    user.click(pane.start, wait=False)
    bar = pane.findChild(JobBar)
    user.until(bar.isVisible)
    user.click(bar.cancel)
    assert not bar.isVisible()
    assert len(user.session.searches.cells) < 25


def test_runs_are_compared_and_deleted(user):
    user.train()
    user.click(user.model.loss.buttons["svm"])
    user.train()
    user.go_to("validate", "runs")
    pane, plot = user.pane("Compare"), user.pane("Curves").plot
    assert [line.name.split(",")[0] for line in plot.lines] == ["Softmax", "SVM"]
    assert user.pane("Templates side by side").rows.count == 20
    user.press(pane.list, Key.Key_Space)
    assert len(plot.lines) == 1
    for _ in range(2):  # Qt warns if an edit is begun twice.
        pane.list.rename()
    assert pane.list.state() == pane.list.State.EditingState
    user.click(pane.delete)
    assert [run.settings.loss for run in user.session.training.runs.values()] == ["softmax"]


def test_a_cell_of_the_confusion_matrix_shows_exactly_its_images(user, clothes):
    user.press(user.pane("Nearest neighbours").k, Key.Key_Home)
    user.go_to("validate", "confusion")
    pane, (x, y) = user.pane("Confusion matrix"), flat(clothes, "val")
    assert "Press Train" in pane.matrix.message
    user.click(pane.sources.buttons["knn"])
    guess = KNeighborsClassifier(1, p=1).fit(*flat(clothes, "train")).predict(x)
    wanted = confusion_matrix(y, guess)
    shown = [[pane.matrix.cells.cell(row, at).text for at in range(10)] for row in range(10)]
    assert shown == [[str(count or "·") for count in row] for row in wanted]
    true, other = divmod(int((wanted * (1 - np.eye(10))).argmax()), 10)
    user.click_cell(pane.matrix, 11 * true + other)
    rows = 400 + np.flatnonzero((y == true) & (guess == other))
    assert user.session.browser.rows.tolist() == rows.tolist()
    user.click(user.browser.unpick)
    assert user.browser.grid.count == 100


def test_the_test_score_needs_asking_and_later_choices_spoil_it(user, clothes):
    user.press(user.pane("Nearest neighbours").k, Key.Key_Home)
    user.go_to("validate", "scoreboard")
    pane = user.pane("Scoreboard")
    user.click(pane.add)
    assert pane.table.rows.cell(0, 3) == "–"
    user.click(pane.test)
    oracle = KNeighborsClassifier(1, p=1).fit(*flat(clothes, "train"))
    assert pane.table.rows.cell(0, 3).startswith(f"{oracle.score(*flat(clothes, 'test')):.1%} (")
    assert user.session.scoreboard.board.looks == 1
    assert "⚠" not in pane.account.text()
    user.train()
    assert "⚠" in pane.account.text()
    assert pane.table.rows.cell(1, 3) == "–"
    assert not user.pane("The lecture's figures").start.isEnabled()


def test_the_only_training_image_has_no_neighbours(user):
    user.go_to("validate")
    user.type(user.pane("Split").fields["train"], "1")
    user.go_to("explore")
    (only,) = user.session.data.problem.split.train
    user.session.query.select(int(only))
    user.settle()
    pane = user.pane("Nearest neighbours")
    assert (pane.tiles.count, pane.votes.outcome) == (0, "")
