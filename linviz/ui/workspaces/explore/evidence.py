"""The part of the Templates pane for pretrained features, whose weights make no picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from linviz.learn.base.arrays import Bytes
from linviz.render.evidence import draw_evidence
from linviz.state.photos import photo_of
from linviz.state.session import Session
from linviz.ui.figures.figure import Body, NoFigureError, beside
from linviz.ui.figures.grouped import groups
from linviz.ui.figures.pictures import MOST_IMAGES, gallery
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.class_columns import ClassColumns
from linviz.ui.widgets.controls import Choice, described
from linviz.ui.widgets.formula import number
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.layouts import row
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.tiles import Tile
from linviz.ui.widgets.unit_grid import Heading
from linviz.ui.workspaces.common.viewer import Viewer

MAP_TIP = (
    "Where in the query the evidence for the class lies: lighter is more, on one scale for all "
    "classes. The class's weights score each patch's features, and its lead over the other classes "
    "is weighted by DINOv2's attention to that patch. It is a guide: the patches do not add up to "
    "the score."
)
_IMAGES_TIP = (
    "The training images to which each class gives its highest scores, best first. "
    "A click or Enter makes one the query. A double click or Space opens it large."
)
_PREDICTED = -1


@guarded
class _Map(QWidget):
    def __init__(self) -> None:
        super().__init__()
        described(self, "Evidence", MAP_TIP)
        self.picture: Bytes | None = None
        self.message = ""
        """In place of the picture, or under it if there is room."""

    def show_map(self, picture: Bytes | None, message: str = "") -> None:
        self.picture, self.message = picture, message
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_for(self) as painter:
            area = QRectF(0, 0, self.width(), min(self.width(), self.height()))
            if self.picture is None:
                paint.box(painter, area, "well")
                paint.paragraph(painter, area, self.message, 12)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                paint.picture(painter, area, self.picture)
                below = QRectF(0, area.bottom(), area.width(), theme.px(24))
                if below.bottom() <= self.height():
                    paint.text(painter, below, self.message, size=12)


@guarded
class EvidenceView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._state = session, session.evidence
        self._label = _PREDICTED
        self._classes: list[str] = []
        self.map, self.grid = _Map(), ClassColumns("Best images", _IMAGES_TIP)
        self.grid.opens = True
        self.grid.chosen.connect(self._select)
        self.grid.opened.connect(self._open)
        self.grid.double_clicked.connect(lambda: self._open(self.grid.current))
        session.photos.changed.connect(self.grid.viewport().update)
        tip = "The class whose evidence the map of the query shows."
        self.classes = kept("evidence.class", Choice("Evidence for", tip, self._choose, 190))
        """The pane places this."""
        self.setLayout(row(self.map, (self.grid, 1), gap=8))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.map.setFixedWidth(min(self.height(), self.width() // 4))

    def show_evidence(self, headings: Sequence[Heading]) -> None:
        self._state.update()
        if (classes := [heading.name for heading in headings]) != self._classes:
            self._classes, self._label = classes, _PREDICTED
        self._show_map()
        problem, best, query = self._session.data.problem, self._state.best, self._session.query
        if problem is None or best is None:
            self.grid.show_cells(0, "Scoring the training images…")
            return
        rows, scores = best

        def tile(label: int, rank: int) -> Tile:
            index = int(rows[label, rank])
            own = classes[problem.labels[index]]
            return Tile(
                problem.dataset.images[index],
                detail=own,
                tone="" if problem.labels[index] == label else "bad",
                strong=index == query.index,
                tip=f"{problem.dataset.describe(index)}\nLabelled {own}\n"
                f"Score {number(scores[label, rank], 3)} for {classes[label]}",
                sharp=partial(self._session.photos.sharp, problem.dataset, index),
            )

        self.grid.show_classes(headings, rows.shape[1], tile)

    def body(self, headings: Sequence[str]) -> Body:
        """The query's map, and each class's best images, for a figure."""
        problem, best = self._session.data.problem, self._state.best
        if problem is None or best is None:
            raise NoFigureError("Templates", self.grid.message)

        each = 4 if 4 * len(headings) <= MOST_IMAGES else 2

        def tile(label: int, index: int) -> Tile:
            own, dataset = problem.labels[index], problem.dataset
            sharp = partial(self._session.photos.sharp, dataset, index)
            caption = problem.classes[own] * int(own != label)
            own_tile = Tile(dataset.images[index], caption, tone="bad" * bool(caption))
            return (
                replace(own_tile, sharp=sharp) if each * len(headings) <= MOST_IMAGES else own_tile
            )

        blocks = [
            (name, [tile(label, index) for index in best[0][label, :each].tolist()])
            for label, name in enumerate(headings)
        ]
        if self.map.picture is None:
            return groups(blocks, [2])
        return beside(gallery([Tile(self.map.picture, self.map.message)]), groups(blocks, [2]), 0.2)

    def _show_map(self) -> None:
        forward, maps = self._session.query_scores.forward, self._state.maps
        options = {_PREDICTED: "Evidence for the winner"}
        options |= {at: f"Evidence for {name}" for at, name in enumerate(self._classes)}
        self.classes.offer(options, self._label)
        if forward is None or maps is None:
            self.map.show_map(None, self._state.obstacle or "Looking at the query…")
        else:
            label = forward.predicted if self._label == _PREDICTED else self._label
            self.map.show_map(
                draw_evidence(*maps, label), f"The query's evidence for {self._classes[label]}"
            )

    def _choose(self, label: int) -> None:
        self._label = label
        self._show_map()

    def _select(self, cell: int) -> None:
        if best := self._state.best:
            self._session.query.select(int(best[0][self.grid.place_of(cell)]))

    def _open(self, cell: int) -> None:
        if (best := self._state.best) and (problem := self._session.data.problem):
            index = int(best[0][self.grid.place_of(cell)])
            Viewer(self, self._session, photo_of(problem.dataset, index))
