"""Taking all that a session shows as a scene's view, and putting it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from linviz.files.experiments.scene import ImagesView, KSearch, Screen, Sweep, View
from linviz.learn.network import Network

if TYPE_CHECKING:
    from linviz.state.session import Session


def take_view(session: Session, screen: Screen) -> View:
    """Training pauses. A search's results are kept only if their page is in view."""
    if screen.workspace == "plane":
        session.plane.set_running(False)
        return View(screen, plane=session.plane.layout())
    training, searches, page = session.training, session.searches, screen.page
    step = training.keep_shown()
    trained = [number for number, run in training.runs.items() if run.history.latest]
    k_search = KSearch(tuple(searches.curves), tuple(searches.training_curves))
    images = ImagesView(
        session.data.split,
        session.data.features,
        training.settings,
        training.current if training.current in trained else None,
        step,
        compared=tuple(n for n in trained if n not in training.left_out) if page == "runs" else (),
        query=session.query.view(),
        browser=session.browser.listing(),
        explain=session.explain.view(),
        unit=session.units.chosen,
        k_search=k_search if page == "k" else None,
        sweep=Sweep(searches.grid, tuple(searches.cells.values())) if page == "sweep" else None,
        figures=tuple(searches.figures) if page == "scoreboard" else None,
        whole_map=session.survey.whole,
        shows_input=session.photos.shows_input,
    )
    return View(screen, images)


def put_back(session: Session, view: ImagesView) -> None:
    """The view's split and features must be in use already."""
    training, searches = session.training, session.searches
    training.show_step(view.settings, view.run, view.step)
    if view.compared:
        training.leave_out(training.runs.keys() - view.compared)
    session.new_pictures.show(False)
    session.query.show_view(view.query)
    session.browser.show_listing(view.browser)
    session.explain.show_view(view.explain)
    model = training.usable and training.usable.model
    if isinstance(model, Network) and view.unit is not None and 0 <= view.unit < len(model.b1):
        session.units.choose(view.unit)
    if view.k_search:
        searches.show_k_search(view.k_search)
    if view.sweep:
        searches.show_sweep(view.sweep)
    if view.figures is not None:
        searches.show_figures(view.figures)
    if view.whole_map != session.survey.whole:
        session.survey.map_whole(view.whole_map)
    session.photos.show_input(view.shows_input)
