"""The selected function's result on the open data set, beside the right one."""

import math

from PySide6.QtWidgets import QStackedWidget

from linviz.learn.base.arrays import Floats
from linviz.render.comparison import compare_distances, compare_gradients
from linviz.review.evidence import Evidence, has_evidence
from linviz.review.verdicts import FunctionReview
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.grouped import picture_rows
from linviz.ui.figures.pictures import gallery
from linviz.ui.widgets.controls import label
from linviz.ui.widgets.template_rows import TemplateRows
from linviz.ui.widgets.tiles import Tile, Tiles
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import no_data

_TITLES = ("Yours", "Right", "Difference")


def _size(values: Floats) -> str:
    largest = abs(values).max()
    if not math.isfinite(largest):
        return f"has {largest}"
    return f"up to {largest:,.0f}" if 100 <= largest < 1e9 else f"up to {largest:.3g}"


def _largest(evidence: Evidence) -> list[str]:
    """Each picture has its own scale, so the sizes are given in figures."""
    gap = "✓ none" if evidence.agrees else f"✗ {_size(evidence.theirs - evidence.right)}"
    return [_size(evidence.theirs), _size(evidence.right), gap]


class EvidencePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Evidence")
        tip = "The gradient by W as a picture for each class. Each row has its own scale."
        self.gradients = TemplateRows("Gradients", tip)
        tip = "A row for each query and a column for each training image. Brighter is farther."
        self.distances = Tiles("Distance matrices", tip)
        self._stack = QStackedWidget()
        for view in (self.gradients, self.distances):
            self._stack.addWidget(view)
        self.first_loss, self.times = label(wrap=True), label(wrap=True)
        code = session.my_code
        self.build([], (self._stack, 1), self.first_loss, self.times, JobBar(code.gathering))
        self.watch(code.changed, code.gathering.changed, code.reviewing.changed)
        self._drawn: Evidence | None = None

    def refresh(self) -> None:
        code, problem = self.session.my_code, self.session.data.problem
        function = code.selected
        evidence = code.evidence.get(function) if function else None
        shown = isinstance(evidence, Evidence)
        self.first_loss.setVisible(isinstance(evidence, Evidence) and bool(evidence.first_loss))
        self.times.setVisible(shown)
        if not (function and problem and isinstance(evidence, Evidence)):
            self.subtitle.say("")
            self._drawn = None
            self._stack.setCurrentWidget(self.gradients)
            self.gradients.show_cells(0, str(evidence or self._why_none(function)))
            return
        self.times.setText(self._times(function, evidence))
        if evidence is self._drawn:
            return
        self._drawn, sizes = evidence, _largest(evidence)
        images = f"{evidence.images} training images of {problem.dataset.name}"
        if evidence.first_loss is None:
            pictures = compare_distances(evidence.theirs, evidence.right)
            self.subtitle.say(f"the distances between {images}")
            self._stack.setCurrentWidget(self.distances)
            self.distances.show_tiles(3, lambda at: Tile(pictures[at], _TITLES[at], sizes[at]))
            return
        rows = compare_gradients(problem.representation, evidence.theirs, evidence.right)
        headings = [f"{title}\n{size}" for title, size in zip(_TITLES, sizes, strict=True)]
        self.subtitle.say(f"the gradient on {images}")
        self._stack.setCurrentWidget(self.gradients)
        self.gradients.show_rows(headings, problem.classes, rows, "")
        first, expected = evidence.first_loss
        mark = "✓" if abs(first - expected) <= 0.01 * expected else "✗"
        self.first_loss.setText(
            f"{mark} With weights near zero and λ = 0, your loss is {first:.4g}. "
            f"For {len(problem.classes):,} classes it should be {expected:.4g}."
        )

    def figure(self) -> Figure:
        rows, function = self.gradients, self.session.my_code.selected
        if self._drawn is None or function is None:
            raise NoFigureError(self.title, rows.message)
        if self._drawn.first_loss is None:
            body = gallery([self.distances.tile(at) for at in range(len(_TITLES))])
            note = self.distances.accessibleDescription()
        else:
            body = picture_rows(rows.headings, rows.classes, rows.pictures)
            note = f"Each row has its own scale. {self.first_loss.text()}"
        return Figure(f"Evidence for {function.name}", self.subtitle.text(), body, note=note)

    def _why_none(self, function: FunctionReview | None) -> str:
        if function is None:
            return "Your gradient will show here as pictures, beside the right one."
        if function.topic not in ("loss", "distances"):
            return "This function has no picture. The review above has its evidence."
        if not has_evidence(function):
            return "This shows once the function runs and returns a result."
        if self.session.data.problem is None:
            return no_data(self.session)
        code = self.session.my_code
        busy = code.gathering.busy or code.reviewing.busy
        return "Running it on the images…" if busy else "Cancelled. Press Run again."

    def _times(self, function: FunctionReview, own: Evidence) -> str:
        """Its time, and those of the other versions of the same function."""
        loss = function.convention and function.convention.loss
        parts = [f"It takes {1000 * own.seconds:,.1f} ms."]
        for other, evidence in self.session.my_code.evidence.items():
            same = (other.topic, other.convention and other.convention.loss) == (
                function.topic,
                loss,
            )
            if same and other is not function and isinstance(evidence, Evidence):
                ratio = evidence.seconds / max(own.seconds, 1e-9)
                how = "as long" if ratio >= 1 else "as fast"
                times = f"{max(ratio, 1 / max(ratio, 1e-9)):,.1f} times {how}"
                parts.append(f"{other.name}: {1000 * evidence.seconds:,.1f} ms, {times}.")
        return "  ".join(parts)
