"""New pictures with their predicted classes, in the place of the set's images."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linviz.learn.evaluate.predictions import Knn
from linviz.learn.registry.choices import METRICS
from linviz.state.new_pictures import ORDERS
from linviz.state.photos import photo_of
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.pictures import MOST_IMAGES, first_of, gallery
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import Choice, Slider, button, label
from linviz.ui.widgets.layouts import Flow, row
from linviz.ui.widgets.tiles import Thumbnails, Tile
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.viewer import Viewer


class _Predicted(Thumbnails):
    """A tile's detail, its confidence, is a badge in the corner."""

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        super().paint_cell(painter, index, area)
        if detail := self.tile(index).detail:
            badge = QRectF(area.x() + 3, area.y() + 3, theme.px(34), theme.px(14))
            painter.fillRect(badge, QColor(0, 0, 0, 170))
            paint.text(painter, badge, detail, QColor("white"), size=10)


class NewPicturesPane(Pane):
    table_wanted = Signal()
    folders_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session, "New pictures")
        state = self._state = session.new_pictures
        self._rows, self._pictures, self._found = state.rows, state.pictures, state.found
        self._listing, self._selected = object(), state.selected
        tip = "Show the set's own images again. These stay open."
        self.back = button("Back to the set", tip, lambda: state.show(False))
        self.dismiss = button("Close", "Put these pictures away. No file changes.", state.close)
        self.source = label(role="muted", wrap=True)
        self.source.setMinimumWidth(100)
        self.classes = Choice("Class", "Show one predicted class.", state.show_class, 96)
        self.orders = Choice("Order", "Sort by name or by confidence.", state.show_order, 96)
        for choice in (self.classes, self.orders):
            choice.setSizePolicy(self.subtitle.sizePolicy())
        tip = "A click makes a picture the query. A double click or Space opens it large."
        self.grid = _Predicted("New pictures", tip)
        self.grid.least, self.grid.opens = 76, True
        self.grid.opened.connect(self._open)
        self.grid.double_clicked.connect(lambda: self._open(self.grid.current))
        self.grid.chosen.connect(lambda at: state.select(int(self._rows[at])))
        self.go_on = button("Go on", "Classify the pictures.", state.go_on, "primary")
        tip = "Save each picture's predicted class, confidence and scores as a table."
        self.table = button("CSV…", tip, self.table_wanted.emit)
        tip = "Copy the pictures into a folder for each predicted class. Nothing is overwritten."
        self.folders = button("Copy to folders…", tip, self.folders_wanted.emit)
        self.zoom = Slider("Zoom", "The size of the thumbnails.", 48, 170, self._zoom)
        self.zoom.show_value(self.grid.least)
        self.build(
            [],
            Flow(self.back, self.dismiss, gap=5),
            Flow(self.classes, self.orders, gap=5),
            self.source,
            (self.grid, 1),
            self.go_on,
            JobBar(state.classifying),
            Flow(self.table, self.folders, gap=5),
            row(label("Zoom", "muted"), (self.zoom, 1)),
        )
        self.watch(state.changed, state.encoding.changed, state.classifying.changed)
        self.watch(session.training.runs_changed)
        state.photos.changed.connect(self.grid.viewport().update)
        session.query.changed.connect(self._follow_selection)

    def refresh(self) -> None:
        state = self._state
        self._rows, self._pictures, found = state.rows, state.pictures, state.found
        self._found = found
        options: dict[int | None, str] = {None: "All classes"}
        if found:
            counts = np.bincount(found.predicted, minlength=len(found.classes))
            options |= {at: f"{name} ({counts[at]:,})" for at, name in enumerate(found.classes)}
        self.classes.offer(options, state.label if found else None)
        self.orders.offer(ORDERS, state.order)
        for control in (self.classes, self.orders, self.table, self.folders):
            control.setEnabled(found is not None)
        self.go_on.setVisible(state.is_stopped)
        self.source.setText(self._source())
        self.subtitle.say(f"{len(self._rows):,}")
        self.grid.show_tiles(len(self._rows), self._tile, "No picture is given this class.")
        listing = id(state.pictures), state.label, state.order
        if listing != self._listing:
            self._listing = listing
            self.grid.verticalScrollBar().setValue(0)
        self._follow_selection()

    def figure(self) -> Figure:
        if self._found is None or not len(self._rows):
            raise NoFigureError(self.title, self.grid.message if self._found else self._source())
        tiles = [
            replace(self._tile(at), strong=False) for at in range(len(self._rows))[:MOST_IMAGES]
        ]
        listed = first_of(len(tiles), len(self._rows), "pictures")
        by = self._source().partition(" Press Train")[0].partition(" They change")[0]
        note = f"Under each are its predicted class and the confidence. {by}"
        subtitle = self.about(listed, self.classes.currentText(), self.orders.currentText())
        return Figure(self.title, subtitle, gallery(tiles), note=note)

    def _source(self) -> str:
        classifier, running = self._state.classifier, self.session.training.running
        if classifier is None:
            return "Not classified yet." if self._state.is_stopped else "Classifying…"
        if isinstance(classifier, Knn):
            words = f"By kNN's vote ({METRICS[classifier.metric]}, k = {classifier.k})."
            words += "" if running else " Press Train to use a model."
        else:
            words = f"By “{classifier.run.name}” at step {classifier.step:,}."
        return words + " They change when training pauses or ends." * running

    def _follow_selection(self) -> None:
        before, self._selected = self._selected, self._state.selected
        places = np.flatnonzero(self._rows == (-1 if self._selected is None else self._selected))
        if before != self._selected:
            self.grid.viewport().update()
        self.grid.move_cursor(int(places[0]) if len(places) else -1)

    def _tile(self, at: int) -> Tile:
        assert self._pictures is not None
        dataset, found, index = self._pictures.dataset, self._found, int(self._rows[at])
        name, sure, tip = "", "", dataset.file_names[index]
        if found:
            name, sure = found.name(index), f"{found.confidence[index]:.0%}"
            by_vote = isinstance(self._state.classifier, Knn)
            tip += f"\nPredicted: {name}, {sure} {'of the votes' if by_vote else 'by softmax'}"
        strong, sharp = index == self._selected, partial(self._state.photos.sharp, dataset, index)
        return Tile(dataset.images[index], name, sure, strong=strong, tip=tip, sharp=sharp)

    def _open(self, at: int) -> None:
        if self._pictures and 0 <= at < len(self._rows):
            photo, tile = photo_of(self._pictures.dataset, int(self._rows[at])), self._tile(at)
            caption = f"Predicted: {tile.caption}, {tile.detail}" if self._found else ""
            Viewer(self, self.session, replace(photo, caption=caption))

    def _zoom(self, size: int) -> None:
        self.grid.least = size
        self.grid.show_cells(self.grid.count, self.grid.message)
