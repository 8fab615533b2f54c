"""What the two lists of an audit share: groups of images, of which any can be the query."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from linviz.learn.base.errors import LinvizError
from linviz.state.photos import OpenedPhoto, photo_of
from linviz.state.session import Session
from linviz.state.survey import OnDemand
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.grouped import groups
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.pictures import MOST_IMAGES, first_of
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.cells import Cells
from linviz.ui.widgets.controls import button, label
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.tiles import Tile, paint_tile
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.viewer import Viewer, show_in_folder
from linviz.ui.workspaces.common.wording import no_data

Case = tuple[str, list[tuple[int, Tile]]]
"""A heading, and some images, each with its index."""


@guarded
class CaseGrid(Cells):
    """Each case takes `per_case` cells in a row, of which the last may be empty."""

    opened = Signal(int)
    """An image of the data set has been double-clicked."""

    def __init__(self, name: str, per_case: int) -> None:
        super().__init__(name, "A click makes an image the query. A double click opens it large.")
        self.per_case = per_case
        self.case: Callable[[int], Case] = [].__getitem__

    def image(self, index: int) -> tuple[int, Tile] | None:
        number, at = divmod(index, self.per_case)
        images = self.case(number)[1] if 0 <= index < self.count else []
        return images[at] if at < len(images) else None

    def arrange(self, room: QSize) -> None:
        across = max(1, round(room.width() / (self.per_case * theme.px(115))))
        self.columns = across * self.per_case
        side = max(30, room.width() // self.columns)
        self.first = QRectF(0, 0, side, side + theme.px(58))

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        number, at = divmod(index, self.per_case)
        whole = QRectF(
            area.x() - at * area.width(), area.y(), self.per_case * area.width(), area.height()
        )
        whole.adjust(5, 4, -5, -4)
        heading = QRectF(whole.x() + 6, whole.y() + 2, whole.width() - 12, theme.px(20))
        painter.save()
        painter.setClipRect(area.toRect(), Qt.ClipOperation.IntersectClip)
        paint.box(painter, whole, "well")
        paint.text(painter, heading, self.case(number)[0], "text", paint.LEFT, 12, bold=True)
        if found := self.image(index):
            side = area.width() - 16
            left = area.x() + 11 - 6 * at / (self.per_case - 1)
            frame = QRectF(left, heading.bottom() + 2, side, side + theme.px(34))
            paint_tile(painter, frame, found[1], 2)
            if index == self.current:
                paint.outline(painter, QRectF(frame.x(), frame.y(), side, side), "accent", 3)
        painter.restore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if found := self.image(self.index_at(event.position())):
            self.opened.emit(found[0])

    def cell_tip(self, index: int) -> str:
        found = self.image(index)
        return f"{self.case(index // self.per_case)[0]}\n{found[1].tip}" if found else ""


def captioned(session: Session, index: int, detail: str, tone: str = "") -> tuple[int, Tile]:
    assert session.data.problem is not None
    dataset = session.data.problem.dataset
    sharp = partial(session.photos.sharp, dataset, index)
    name = dataset.classes[dataset.labels[index]]
    tip = f"{dataset.describe(index)}: {name}"
    return index, Tile(dataset.images[index], name, detail, tone, tip=tip, sharp=sharp)


class CasesPane(Pane):
    def __init__(
        self, session: Session, title: str, found: OnDemand[Any], per_case: int, *tools: QWidget
    ) -> None:
        super().__init__(session, title)
        self._found = found
        self.grid = CaseGrid(title, per_case)
        self.grid.chosen.connect(self._choose)
        self.grid.opened.connect(self._open)
        self.note = label(role="muted", wrap=True)
        self.reveal = button("Show in Folder", "Open the chosen image's folder.", self._reveal)
        self.again = button("Go on", "Do the search, which was cancelled.", found.forget)
        self.build([*tools, self.reveal, self.again], (self.grid, 1), self.note, JobBar(found.job))
        self.watch(found.changed, found.job.changed, session.data.changed, session.photos.changed)
        # The grid may be painted before the next refresh, when its images are gone.
        session.data.about_to_change.connect(lambda: self.grid.show_cells(0, "Working…"))

    def show_cases(self, count: int, case: Callable[[int], Case], if_none: str) -> None:
        problem, cases, busy = self.session.data.problem, self._found.result, self._found.job.busy
        waiting = "Working…" if busy else "Cancelled."
        message = if_none if cases is not None else waiting if problem else no_data(self.session)
        self.grid.case = case
        self.grid.show_cells(count * self.grid.per_case, message)
        if not count:
            self.grid.current = -1
        self.again.setVisible(bool(problem) and cases is None and not busy)
        self.reveal.setVisible(bool(count and problem and problem.dataset.originals))
        self.reveal.setEnabled(self.grid.image(self.grid.current) is not None)

    def figure_of(self, things: str, crossed: str) -> Figure:
        """`crossed` says what a ✗ means."""
        grid, total = self.grid, self.grid.count // self.grid.per_case
        if not total:
            raise NoFigureError(self.title, grid.message)
        cases = map(grid.case, range(min(total, MOST_IMAGES // grid.per_case)))
        blocks = [(heading, [tile for _, tile in images]) for heading, images in cases]
        return Figure(
            self.title,
            self.about(first_of(len(blocks), total, things)),
            groups(blocks, [grid.per_case], 56),
            [Swatch(crossed, "bad", "✗")],
            self.note.text(),
        )

    def _choose(self, at: int) -> None:
        if self._found.result and (found := self.grid.image(at)):
            self.session.query.select(found[0])
        self.invalidate()

    def _open(self, index: int) -> None:
        if problem := self.session.data.problem:
            Viewer(self, self.session, photo_of(problem.dataset, index))

    def _reveal(self) -> None:
        problem, found = self.session.data.problem, self.grid.image(self.grid.current)
        if problem and found:
            self.session.photos.open(photo_of(problem.dataset, found[0]), self._open_folder)

    def _open_folder(self, opened: OpenedPhoto) -> None:
        if trouble := show_in_folder(opened.path) if opened.path else opened.error:
            self.session.failed.emit(LinvizError(trouble))
