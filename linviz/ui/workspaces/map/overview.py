"""The map of the training and validation images."""

from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from linviz.learn.base.arrays import Ints
from linviz.learn.data.problem import Problem
from linviz.learn.registry.representations import kind_of
from linviz.learn.survey.maps import MOST_MAPPED, SAMPLE, Map
from linviz.state.browser import Pick
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.scatter import scatter
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Segments, button, checkbox, label
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.layouts import row
from linviz.ui.widgets.point_map import Marks, PointMap
from linviz.ui.widgets.tiles import Tile
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import no_data
from linviz.wording import survey as words

_COLOURINGS = {
    "class": ("Class", "Colour each image by its label."),
    "predicted": ("Prediction", "By the model's class or, with no model, the neighbours' vote."),
    "mistakes": ("Mistakes", "Mark the images whose prediction is not their label."),
}
_MORE_COLOURS = ("#8a63d2", "#9c6b3f", "#e0208c", "#9bb52c")


def _class_colour(number: int) -> QColor:
    if number < theme.SERIES:
        return theme.colour(f"series{number}")
    if number < theme.SERIES + len(_MORE_COLOURS):
        return QColor(_MORE_COLOURS[number - theme.SERIES])
    return QColor.fromHslF(number * 0.618 % 1, 0.65, 0.4 + 0.12 * (number % 3))


class MapPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Map")
        survey, self._colouring = session.survey, "class"
        self._drawn: Map | None = None
        """Clicks refer to it. During training it can be a moment behind the survey's map."""
        tip = (
            "Drag or use the arrow keys to pan. The wheel, + and − zoom. A click, or Enter, makes "
            "an image the query. Drag with Shift to list images in the browser."
        )
        self.view = kept("map.view", PointMap("Map of the images", tip))
        self.view.chosen.connect(self._choose)
        self.view.lassoed.connect(self._list)
        self.colouring = kept("map.colouring", Segments(_COLOURINGS, self._colour_by))
        tip = "Draw round some images to list them in the browser. Shift does the same."
        self.lasso = checkbox("Lasso", tip, lambda on: setattr(self.view, "lasso_mode", on))
        self.fit = button("Fit", "Show the whole map (Home).", self.view.fit)
        self.more = button("Map all", "Map the whole set, or go back to a sample.", self._widen)
        self.again = button("Go on", "Make the map, which was cancelled.", survey.map.forget)
        self.note = label(role="muted", wrap=True)
        self.build(
            [self.colouring, self.lasso, self.fit],
            (self.view, 1),
            row((self.note, 1), self.again, self.more),
            JobBar(survey.map.job),
        )
        self.watch(survey.map.changed, survey.map.job.changed, survey.predicted.changed)
        self.watch(session.data.changed, session.query.changed, session.query.knn_changed)
        self.watch(session.training.runs_changed, session.training.model_changed)
        session.photos.changed.connect(self.view.update)
        session.data.split_changed.connect(self._start_afresh)

    def delay(self) -> int:
        return 300 if self.session.training.running else 0

    def refresh(self) -> None:
        survey, problem = self.session.survey, self.session.data.problem
        survey.want_map()
        shown, busy = survey.map.result, survey.map.job.busy
        total = len(problem.split.development) if problem else 0
        finished = shown is not None and shown.kept is not None
        self.again.setVisible(bool(problem) and not (busy or finished))
        self.more.setVisible(survey.whole or (finished and total > SAMPLE))
        if survey.whole:
            self.more.setText(f"Back to {SAMPLE:,}")
        if problem is None or shown is None:
            waiting = "Making the map…" if busy else "Cancelled."
            if not (problem and busy and self.view.marks):  # The last map stays until the next.
                self.view.show_message(waiting if problem else no_data(self.session))
            self.subtitle.say("")
            self.note.setText("Making the map…" if self.view.marks else "")
            return
        if not survey.whole:
            self.more.setText(words.map_more(shown, min(total, MOST_MAPPED), total))
        self.subtitle.say(words.mapped(shown, total, self.session.query.metric))
        marks = self._marks(problem, shown)
        note = words.map_note(shown, marks.chosen is not None)
        self.note.setText(note if busy or finished else "Cancelled before the map had formed.")
        self._drawn = shown
        self.view.show_points(shown.points, marks)

    def figure(self) -> Figure:
        survey, problem = self.session.survey, self.session.data.problem
        if problem is None or (shown := survey.map.result) is None or shown.kept is None:
            raise NoFigureError(self.title, "The map has not formed yet.")
        colouring = "colours are labels"
        if self._colouring != "class":
            if survey.want_predicted() is None:
                raise NoFigureError(self.title, "The predictions are not ready yet.")
            colouring = f"predictions by {'the model' if survey.model else 'the vote'}"
        marks, features = self._marks(problem, shown), kind_of(problem.representation).title
        by_model = self._colouring != "class" and bool(survey.model)
        return Figure(
            "Map of the images",
            self.about(features, self.subtitle.text(), colouring, run=by_model),
            scatter(shown.points, marks),
            [Swatch(name, colour) for name, colour in marks.key],
            words.share_kept(shown),
        )

    def _marks(self, problem: Problem, shown: Map) -> Marks:
        dataset, labels, survey = problem.dataset, problem.labels[shown.rows], self.session.survey
        predicted = None if self._colouring == "class" else survey.want_predicted()
        by = "the model" if survey.model else "the vote"
        key = [(name, _class_colour(number)) for number, name in enumerate(problem.classes)]
        kinds, crossed = labels if predicted is None else predicted, np.zeros(len(labels), bool)
        if predicted is not None and self._colouring == "mistakes":
            crossed = predicted != labels
            kinds = crossed.astype(np.intp)
            key = [(f"Right by {by}", theme.colour("faint")), ("✗ Wrong", theme.colour("bad"))]

        def tip(at: int) -> str:
            said = "" if predicted is None else f"\n{problem.classes[predicted[at]]}, by {by}"
            return f"{dataset.describe(int(shown.rows[at]))}: {problem.classes[labels[at]]}{said}"

        def picture(at: int) -> Tile:
            index = int(shown.rows[at])
            sharp = partial(self.session.photos.sharp, dataset, index)
            return Tile(dataset.images[index], sharp=sharp)

        chosen = shown.position(self.session.query.index)
        linked = [] if chosen is None or shown.neighbours is None else shown.neighbours[chosen]
        colours = np.array([colour.rgb() for _, colour in key], np.uint32)[kinds]
        return Marks(
            colours,
            crossed,
            picture,
            tip,
            key,
            chosen,
            [int(at) for at in linked],
        )

    def _start_afresh(self) -> None:
        self._drawn = None
        self.view.show_message("Making the map…")
        self.view.fit()

    def _colour_by(self, colouring: str) -> None:
        self._colouring = colouring
        self.invalidate()

    def _widen(self) -> None:
        self.session.survey.map_whole(not self.session.survey.whole)

    def _choose(self, at: int) -> None:
        if self._drawn:
            self.session.query.select(int(self._drawn.rows[at]))

    def _list(self, positions: Ints) -> None:
        if self._drawn:
            why = "The lasso holds no image."
            pick = Pick("In the lasso", self._drawn.rows[positions], "train", why_empty=why)
            self.session.browser.show_pick(pick)
