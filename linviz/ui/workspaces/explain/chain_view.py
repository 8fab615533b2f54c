"""The chain from pixels to gradient, left to right, with a row for each class."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from linviz.learn.registry.losses import LOSSES
from linviz.learn.registry.representations import kind_of
from linviz.render.features import draw_templates
from linviz.state.explain import Example
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.accessible import expose_message
from linviz.ui.widgets.controls import described
from linviz.ui.widgets.formula import draw_formula, formula_width, number, term
from linviz.ui.widgets.overrides import guarded

_COLUMNS = {  # A heading, its formula, and a share of the width.
    "input": ("Input", "", 104),
    "class": ("Class", "j", 76),
    "template": ("Template", "W_j", 64),
    "products": ("× input", "W_{jp} x_p", 64),
    "sum": ("Sum + bias", "Σ_p W_{jp} x_p + b_j", 102),
    "score": ("Score", "s_j", 202),
    "margin": ("SVM margin", "\\t{max}(0, s_j − s_y + Δ)", 186),
    "probability": ("Softmax", "p_j = e^{s_j} / Σ_k e^{s_k}", 112),
    "gradient": ("Gradient", "∂L/∂s_j", 64),
    "step": ("One step", "−η ∂L/∂W_j", 80),
}
_TIP = "Drag a score. By keyboard, up and down choose a class, left and right move its score."
# Heights: the headings, the losses, the line for classes that do not fit, and a class's row.
_HEAD, _FOOT, _REST, _LEAST_ROW = 40, 26, 20, 46


@guarded
class ChainView(QWidget):
    def __init__(self, drag: Callable[[int, float], None]) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        described(self, "Chain", _TIP)
        self._drag = drag
        self.example: Example | None = None
        self.listed: list[int] = []
        self._message, self._span = "", (0.0, 1.0)
        self._dragging = False
        self._current = -1

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.px(740), theme.px(_HEAD + _FOOT + _REST + 2 * _LEAST_ROW))

    def show_example(self, example: Example | None, message: str) -> None:
        self.example, self._message = example, message
        if example is not None:
            room = self.height() - theme.px(_HEAD + _FOOT)
            if len(example.classes) * theme.px(_LEAST_ROW) > room:
                room -= theme.px(_REST)
            listed = example.listed(max(2, room // theme.px(_LEAST_ROW)))
            self.listed, self._pictures = listed.tolist(), example.pictures(listed)
            self._row_height = min(room / len(listed), theme.px(110))
            self._span = self._span if self._dragging else example.span
            self._current = self._current if self._current in self.listed else example.label
        self._describe()
        self.update()

    def _describe(self) -> None:
        """Tells a screen reader the row that the keyboard is on, and the two losses."""
        example, j = self.example, self._current
        if example is None:
            expose_message(self, self._message)
            return
        losses = example.losses
        margin = "class y" if j == example.label else f"SVM margin {number(losses.margins[j])}"
        expose_message(
            self,
            f"{example.classes[j]}: score {number(example.scores[j])}, {margin}, "
            f"probability {number(losses.probabilities[j], 3)}, "
            f"gradient {number(example.gradient[j])}. "
            f"SVM loss {number(losses.svm)}, softmax loss {number(losses.softmax, 3)}. {_TIP}",
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_example(self.example, self._message)

    def _area(self, column: str, top: float, height: float) -> QRectF:
        shares, at = [share for _, _, share in _COLUMNS.values()], list(_COLUMNS).index(column)
        unit = self.width() / sum(shares)
        return QRectF(sum(shares[:at]) * unit + 3, top, shares[at] * unit - 6, height)

    def _cell(self, column: str, row: int) -> QRectF:
        return self._area(
            column, theme.px(_HEAD) + row * self._row_height + 2, self._row_height - 4
        )

    def _track(self, row: int) -> QRectF:
        return self._cell("score", row).adjusted(theme.px(56), 0, -theme.px(8), 0)

    def knob_of(self, label: int) -> QPointF:
        assert self.example is not None
        return self._point_of(self.listed.index(label), float(self.example.scores[label]))

    def _point_of(self, row: int, score: float) -> QPointF:
        track, (low, high) = self._track(row), self._span
        return QPointF(track.x() + track.width() * (score - low) / (high - low), track.center().y())

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_for(self) as painter:
            if self.example is None:
                paint.paragraph(painter, QRectF(self.rect()), self._message)
                return
            self._losses, self._gradient = self.example.losses, self.example.gradient
            for column, (heading, formula, _) in _COLUMNS.items():
                paint.text(painter, self._area(column, 0, theme.px(16)), heading, "muted", size=12)
                place = self._area(column, theme.px(16), theme.px(22)).adjusted(2, 0, -2, 0)
                draw_formula(painter, place, formula, size=15)
            self._paint_input(painter, self.example)
            for row in range(len(self.listed)):
                self._paint_row(painter, self.example, row)
            self._paint_totals(painter, self.example)

    def _paint_input(self, painter: QPainter, example: Example) -> None:
        area = self._area("input", theme.px(_HEAD) / 2, self.height() - theme.px(_HEAD) / 2)
        if example.image is None:
            paint.paragraph(
                painter, area, "The lecture gives these scores without their pixels.", 12
            )
            return
        query, x, line = example.image.query, example.image.forward.x, theme.px(19)
        run = example.image.trained.run
        side = min(area.width() - 6, (area.height() - 7 * line) / 2)
        top, at = area.y(), len(x) // 2 + run.representation.shape[1] // 2
        at = min(at, len(x) - 1)
        worked = f"\\frac{{{query.vector[at]} − {number(run.scaler.mean[at], 1)}}}"
        worked += f"{{{number(run.scaler.scale[at], 1)}}} = {number(x[at])}"
        for part, height in (
            (query.image, side),
            (f"\\t{{{len(x):,} {kind_of(run.representation).unit} values}}", line),
            ("x = \\frac{\\t{value} − μ}{σ}", 2.4 * line),
            (draw_templates(run.representation, x[None])[0], side),
            (f"x_{{{at}}}\\t{{ is}}", 1.2 * line),
            (worked, 2 * line),
        ):
            place = QRectF(area.x(), top, area.width() - 6, height)
            if isinstance(part, str):
                draw_formula(painter, place, part, size=15)
            else:
                paint.picture(painter, place, part)
            top += height

    def _paint_row(self, painter: QPainter, example: Example, row: int) -> None:
        j, losses = self.listed[row], self._losses
        true, cell = j == example.label, {column: self._cell(column, row) for column in _COLUMNS}
        name = cell["class"]
        if true:
            paint.box(painter, name.united(cell["step"]).adjusted(-3, -2, 3, 2), "tint")
            known = example.image is None or example.image.query.subject.label is not None
            below = name.translated(0, theme.px(9))
            paint.text(
                painter, below, "true class y" if known else "predicted: y", "accent", size=11
            )
        paint.text(painter, name.translated(0, -theme.px(7) * true), example.classes[j], bold=true)
        if example.image and self._pictures:
            for column, pictures in zip(
                ("template", "products", "step"), self._pictures, strict=True
            ):
                paint.picture(painter, cell[column], pictures[row])
            total, bias = example.image.forward.sums[j], example.image.forward.biases[j]
            draw_formula(painter, cell["sum"], f"{number(total)} {term(float(bias))}")
        moved = example.scores[j] != example.computed[j]
        value = QRectF(cell["score"].topLeft(), QSize(theme.px(50), int(name.height())).toSizeF())
        sign = "→" if moved else "="
        draw_formula(
            painter, value, f"{sign} {number(example.scores[j])}", "second" if moved else "text"
        )
        track, knob = self._track(row), self.knob_of(j)
        paint.box(painter, QRectF(track.x(), knob.y() - 2, track.width(), 4), "line", 2)
        if not true:
            edge = self._point_of(
                row, max(self._span[0], example.scores[example.label] - example.delta)
            ).x()
            inside = QRectF(edge, knob.y() - 2, max(0, track.right() - edge), 4)
            paint.box(painter, inside, theme.colour("bad", 0.4), 2)
            painter.setPen(paint.pen("bad"))
            painter.drawLine(QLineF(edge, knob.y() - 8, edge, knob.y() + 8))
            result = number(losses.margins[j])
            own, true_score = example.scores[j], example.scores[example.label]
            worked = f"\\t{{max}}(0, {number(own)} {term(true_score, -1)}"
            worked += f" + {example.delta:g}) = {result}"
            fits = 0.75 * formula_width(worked) < cell["margin"].width()
            tone = "bad" if losses.margins[j] else "muted"
            draw_formula(painter, cell["margin"], worked if fits else result, tone)
        paint.knob(painter, knob, "accent", self.hasFocus() and j == self._current)
        inset = (name.height() - theme.px(20)) / 2
        probability = cell["probability"].adjusted(6, inset, -6, -inset)
        paint.bar(painter, probability, float(losses.probabilities[j]), "soft")
        draw_formula(painter, probability, number(losses.probabilities[j], 3))
        draw_formula(painter, cell["gradient"], number(self._gradient[j]))

    def _paint_totals(self, painter: QPainter, example: Example) -> None:
        top, losses = theme.px(_HEAD) + len(self.listed) * self._row_height, self._losses
        others = np.setdiff1d(np.arange(len(example.classes)), self.listed)
        if len(others):
            rest = {column: self._area(column, top, theme.px(_REST)) for column in _COLUMNS}
            words = f"{len(others)} more with lower scores, together"
            paint.text(painter, rest["class"].united(rest["score"]), words, "muted", paint.LEFT, 12)
            draw_formula(painter, rest["margin"], number(losses.margins[others].sum()), "muted")
            draw_formula(
                painter, rest["probability"], number(losses.probabilities[others].sum(), 3), "muted"
            )
            draw_formula(painter, rest["gradient"], number(self._gradient[others].sum()), "muted")
            top += theme.px(_REST)
        foot = {column: self._area(column, top + 2, theme.px(_FOOT) - 2) for column in _COLUMNS}
        painter.setPen(paint.pen("line"))
        painter.drawLine(QLineF(foot["class"].x(), top + 1, self.width(), top + 1))
        paint.text(painter, foot["class"], "Loss", bold=True)
        worked = f"L = \\t{{their sum}} = {number(losses.svm)}"
        draw_formula(painter, foot["margin"].adjusted(14, 0, -14, 0), worked, "second")
        worked = f"−\\t{{log}} p_y = {number(losses.softmax, 3)}"
        draw_formula(painter, foot["probability"].adjusted(-8, 0, 0, 0), worked, "accent")
        whose = f"for {LOSSES[example.loss_name].title}"
        paint.text(painter, foot["gradient"].united(foot["step"]), whose, "muted", size=12)

    def _row_at(self, place: QPointF) -> int | None:
        rows = range(len(self.listed) if self.example else 0)
        return next((row for row in rows if self._cell("score", row).contains(place)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        if row is not None and event.button() == Qt.MouseButton.LeftButton:
            self._dragging, self._current = True, self.listed[row]
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._dragging or self._row_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.SizeHorCursor if over else Qt.CursorShape.ArrowCursor)
        if self._dragging and self.example:
            track, (low, high) = self._track(0), self._span
            share = min(1, max(0, (event.position().x() - track.x()) / track.width()))
            self._drag(self._current, round(low + share * (high - low), 1))

    def mouseReleaseEvent(self, event: QEvent) -> None:
        self._dragging = False
        self.show_example(self.example, self._message)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        down = (event.key() == Qt.Key.Key_Down) - (event.key() == Qt.Key.Key_Up)
        right = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if self.example and down:
            self._current = self.listed[
                (self.listed.index(self._current) + down) % len(self.listed)
            ]
            self._describe()
            self.update()
        elif self.example and right:
            self._drag(
                self._current, round(float(self.example.scores[self._current]) + right / 10, 1)
            )
        else:
            event.ignore()
