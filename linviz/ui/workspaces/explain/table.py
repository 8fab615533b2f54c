"""What the chain's two tables share: headed columns, rows of one height, and the input."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget

from linviz.learn.base.arrays import Bytes
from linviz.learn.registry.representations import kind_of
from linviz.render.features import draw_templates
from linviz.state.example import ScoredImage
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.formula import draw_formula, equals, number

Columns = dict[str, tuple[str, str, int]]
"""Each column's heading, its formula, and its share of the width."""
HEAD = 40


def step_column(image: ScoredImage | None, index: str, share: int) -> tuple[str, str, int]:
    """Without a learning rate there is no step, and the pictures show only its direction."""
    if image is None or image.rate:
        return "One step", f"−η g_{index}", share
    return "Direction", f"−g_{index}", share


def arrows(event: QKeyEvent) -> tuple[int, int]:
    """How far down and how far right the key points: −1, 0 or 1."""
    key, keys = event.key(), Qt.Key
    return (key == keys.Key_Down) - (key == keys.Key_Up), (key == keys.Key_Right) - (
        key == keys.Key_Left
    )


class Table(QWidget):
    def __init__(self, columns: Columns) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.columns = columns
        self._row_height = 0.0

    def _area(self, column: str, top: float, height: float) -> QRectF:
        shares = [share for _, _, share in self.columns.values()]
        at, unit = list(self.columns).index(column), self.width() / sum(shares)
        return QRectF(sum(shares[:at]) * unit + 3, top, shares[at] * unit - 6, height)

    def _cell(self, column: str, row: int) -> QRectF:
        return self._area(column, theme.px(HEAD) + row * self._row_height + 2, self._row_height - 4)

    def _paint_headings(self, painter: QPainter) -> None:
        for column, (heading, formula, _) in self.columns.items():
            paint.text(painter, self._area(column, 0, theme.px(16)), heading, "muted", size=12)
            place = self._area(column, theme.px(16), theme.px(22)).adjusted(2, 0, -2, 0)
            draw_formula(painter, place, formula, size=15)

    @property
    def _input_area(self) -> QRectF:
        return self._area("input", theme.px(HEAD) / 2, self.height() - theme.px(HEAD) / 2)

    def _paint_stack(self, painter: QPainter, *parts: Bytes | tuple[str, float]) -> None:
        """Fills the input column with two pictures, and formulas of so many lines each."""
        area, line = self._input_area, theme.px(19)
        top, side = area.y(), min(area.width() - 6, (area.height() - 7 * line) / 2)
        for part in parts:
            place = QRectF(area.x(), top, area.width() - 6, side)
            if isinstance(part, tuple):
                place.setHeight(part[1] * line)
                draw_formula(painter, place, part[0], size=15)
            else:
                paint.picture(painter, place, part)
            top += place.height()

    def _paint_input(self, painter: QPainter, image: ScoredImage) -> None:
        """The image, its preprocessed values x, and one of them worked out."""
        query, x, run = image.query, image.forward.x, image.trained.run
        at = min(len(x) // 2 + run.representation.shape[1] // 2, len(x) - 1)
        value, mean, scale = image.vector[at], run.scaler.mean[at], run.scaler.scale[at]
        by_hand = (int(value) - round(float(mean), 1)) / round(float(scale), 1)
        worked = f"\\frac{{{value} − {number(mean, 1)}}}{{{number(scale, 1)}}}"
        self._paint_stack(
            painter,
            query.image,
            (f"\\t{{{len(x):,} {kind_of(run.representation).unit} values}}", 1),
            ("x = \\frac{\\t{value} − μ}{σ}", 2.4),
            draw_templates(run.representation, x[None])[0],
            (f"x_{{{at}}}\\t{{ is}}", 1.2),
            (f"{worked} {equals(by_hand, x[at])}", 2),
        )
