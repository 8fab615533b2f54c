"""Pairs of images that are the same, or nearly."""

from dataclasses import replace
from pathlib import PurePosixPath

from linviz.learn.data.problem import Problem
from linviz.learn.survey.duplicates import crossing
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure
from linviz.ui.widgets.controls import Choice, checkbox
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.tiles import Tile
from linviz.ui.workspaces.map.cases import Case, CasesPane, captioned
from linviz.wording import survey as words

_FILTERS = {"all": "All pairs", "differ": "Labels differ", "cross": "Crossing"}
_TESTS = {"differ": words.labels_differ, "cross": words.crosses}


def _copy(session: Session, problem: Problem, index: int, tone: str) -> tuple[int, Tile]:
    """Copies look alike, so a photo also shows the name of its file."""
    dataset, part = problem.dataset, problem.split.part_of(index) or ""
    _, tile = captioned(session, index, part, tone)
    if dataset.originals:
        name = PurePosixPath(dataset.describe(index)).name
        tile = replace(tile, caption=f"{tile.caption} · {part}", detail=name)
    return index, tile


class DuplicatesPane(CasesPane):
    exports = ("duplicates",)

    def __init__(self, session: Session) -> None:
        survey = session.survey
        tip = "Compare the test images with the training images. That unseals them."
        on_test = checkbox("Test split (counts as a look)", tip, survey.compare_with_test)
        tip = "List only the pairs with two labels, or those that cross the split."
        only = Choice("Pairs to list", tip, lambda kind: self._list_only(kind), 130)
        kept("duplicates.kind", only)
        super().__init__(session, "Duplicates", survey.duplicates, 2, only, on_test)
        self.only, self.on_test, self._kind = only, on_test, "all"
        self.watch(survey.held_out.changed, session.training.runs_changed)

    def refresh(self) -> None:
        survey, problem = self.session.survey, self.session.data.problem
        survey.want_duplicates()
        pairs = survey.duplicates.result or []
        passes = _TESTS.get(self._kind)
        listed = [pair for pair in pairs if passes(problem, pair)] if passes and problem else pairs
        self.only.offer(_FILTERS, self._kind)
        self.on_test.setChecked(survey.on_test)
        self.on_test.setEnabled(bool(problem and len(problem.split.test)))

        def case(number: int) -> Case:
            assert problem is not None
            pair = listed[number]
            ends = (pair.image, pair.other)
            tone = "bad" if words.labels_differ(problem, pair) else ""
            images = [_copy(self.session, problem, index, tone) for index in ends]
            return words.pair_heading(problem, pair), images

        none = "No pair is of this kind." if pairs else "No two images stand out as copies."
        self.show_cases(len(listed), case, none)
        if problem is None or not pairs:
            self.subtitle.say("")
            self.note.setText("")
            return
        crossed = crossing(problem, pairs)
        survey.want_flattery(bool(len(crossed)) and not survey.on_test)
        self.subtitle.say(words.pairs_found(problem, pairs))
        scored = survey.held_out.current
        by = "the model" if survey.held_out.classifier == "model" else "kNN"
        flattery = words.flattery(crossed, survey.on_test, scored, by)
        self.note.setText(f"{flattery} {words.candidates(problem)}")

    def figure(self) -> Figure:
        kind = {"all": "likely pairs", "differ": "pairs with two labels", "cross": "crossing pairs"}
        return self.figure_of(kind[self._kind], "the labels differ")

    def _list_only(self, kind: str) -> None:
        self._kind, self.grid.current = kind, -1
        self.invalidate()
