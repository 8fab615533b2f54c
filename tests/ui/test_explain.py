import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.ui.user import Key


@pytest.fixture
def chain(user):
    user.train()
    user.go_to("explain")
    return user.pane("From pixels to loss")


def results(user):
    """The ends of the SVM's and softmax's formulas."""
    return [f.source.rsplit("= ", 1)[1] for f in user.pane("The two losses").formulas[:2]]


@pytest.mark.parametrize(
    ("name", "losses"),
    [("cat", ["2.90", "2.0404"]), ("car", ["0.00", "0.0791"]), ("frog", ["12.90", "6.1565"])],
)
def test_the_lectures_scores(user, chain, name, losses):
    user.choose(chain.source, f"The lecture's {name}")
    assert results(user) == losses
    assert user.pane("The two losses").formulas[2].source.endswith("= 5.27")


def test_the_chain_holds_the_models_own_numbers(user, chain, clothes):
    run, data = user.session.training.run, np.load(clothes)
    model, true = run.history.latest.model, data["y_val"][0]
    x = (data["x_val"][0].ravel() - run.scaler.mean) / run.scaler.scale
    scores = model.W @ x + model.b
    assert chain.view.example.scores == pytest.approx(scores, abs=1e-4)
    assert float(results(user)[1]) == pytest.approx(
        np.log(np.exp(scores).sum()) - scores[true], abs=1e-4
    )
    user.press(chain.rewind.slider, Key.Key_Home)
    assert float(results(user)[1]) == pytest.approx(np.log(10), rel=0.05)


def test_dragging_past_the_margin_moves_only_the_softmax_loss(user, chain):
    user.choose(chain.source, "The lecture's car")
    knob = chain.view.knob_of(1)
    user.drag(chain.view, knob, knob + QPointF(25, 0))
    svm, softmax = results(user)
    assert svm == "0.00"
    assert 0 < float(softmax) < 0.07
    user.click(chain.undo)
    user.press(chain.view, *[Key.Key_Left] * 20)
    assert results(user)[0] == "0.10"


def test_shifting_all_scores_changes_neither_loss(user, chain):
    before, scores = results(user), chain.view.example.scores
    user.slide(chain.shift, 1)
    assert chain.view.example.scores == pytest.approx(scores + 5)
    assert results(user) == before


def test_the_plot_shows_the_hinge_going_flat(user, chain):
    user.choose(chain.source, "The lecture's cat")
    svm, _, softmax, _ = user.pane("Loss by score").plot.lines
    assert svm.y == pytest.approx(np.maximum(0, 6.1 - svm.x) + np.maximum(0, -0.7 - svm.x))
    assert (np.diff(softmax.y) < 0).all()


def test_the_gradient_check_agrees(user, chain):
    pane = user.pane("The two losses")
    user.click(pane.check)
    assert pane.finding.text().startswith("✓ They agree")
