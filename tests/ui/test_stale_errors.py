"""An error's banner lasts until something that the user does next has worked."""

import threading

from PIL import Image

from linviz.learn.base.errors import LinvizError
from tests.ui.user import Key


def test_any_later_success_clears_the_banner(user, tmp_path):
    (bad := tmp_path / "bad.png").write_text("not a picture")
    Image.new("RGB", (20, 20), "red").save(good := tmp_path / "good.png")
    user.will_pick(tmp_path / "work.linviz")
    for succeed in (
        lambda: user.drop(good),
        lambda: user.click_cell(user.browser.grid, 3),
        lambda: user.press(user.pane("Nearest neighbours").k, Key.Key_Right),
        lambda: user.click(user.toolbar.step),
        lambda: user.menu("File", "Save Experiment As"),
        lambda: user.menu("Edit", "Copy"),
        lambda: user.session.requests.change_split(seed=5),
    ):
        user.drop(bad)
        assert "bad.png" in user.notice()
        succeed()
        user.settle()
        assert user.notice() == ""


def test_work_that_began_before_the_error_leaves_it_up(user):
    session, go_on = user.session, threading.Event()
    session.exporting.queue(lambda _: go_on.wait(), lambda _: session.told.emit("Saved"), "Saving")
    user.toolbar.speed.setValue(user.toolbar.speed.maximum())
    user.click(user.toolbar.train, wait=False)
    session.failed.emit(LinvizError("It went wrong."))
    go_on.set()
    user.settle()
    assert (session.training.run.outcome, user.notice()) == ("finished", "It went wrong.")
