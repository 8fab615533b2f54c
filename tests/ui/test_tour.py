import re

from linviz.state.lessons.tour import read_steps


def test_the_whole_tour_leaves_the_users_work_as_it_was(user, mirror):
    run = user.train()
    user.click_cell(user.browser.grid, 3)
    user.click(user.bench.notices.shown["welcome"].buttons["Take the tour"])
    bench = user.window.benches.tour
    for number, step in enumerate(read_steps(), 1):
        assert bench.heading.text() == f"{number} of 10: {step.title}"
        assert bench.task.text().startswith("Predict: ")
        assert bench.ring.target.isVisible() and bench.ring.target.isEnabled(), step.name
        user.click(bench.reveal)
        assert re.search(r"\d", bench.task.text())
        assert bench.task.text().startswith(step.answer.split("{")[0])
        user.click(bench.next)
    assert user.window.benches.tour is None
    assert (user.session.training.runs, user.session.query.index) == ({1: run}, 403)
    assert (user.session.scoreboard.board.looks, mirror.asked) == (0, [])


def test_the_tours_figure_is_what_the_learner_gets_by_trying(user):
    user.shortcut("F1")
    bench = user.window.benches.tour
    bench.tour.go([step.name for step in read_steps()].index("templates"))
    user.settle()
    user.slide(bench.toolbar.speed, 1)
    user.click(bench.ring.target)
    user.click(bench.reveal)
    assert f"{bench.session.training.run.validation_accuracy:.1%}" in bench.task.text()
    user.click(bench.leave)
    assert user.browser.isVisible()
