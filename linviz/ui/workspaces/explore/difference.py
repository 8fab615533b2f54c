"""A card that appears beside a neighbour, and shows where it differs from the query."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.render.pictures import HEAT
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.formula import draw_formula
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.tiles import Tile, paint_tile


@guarded
class DifferenceCard(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tiles: list[Tile] = []
        self.formula = ""
        self.hide()

    def show_beside(self, source: QWidget, area: QRect, tiles: list[Tile], formula: str) -> None:
        window = source.window()
        self.setParent(window)
        self.tiles, self.formula = tiles, formula
        self.resize(theme.px(420), theme.px(200))
        corner = source.mapTo(window, QPoint(area.center().x() - self.width() // 2, area.bottom()))
        if corner.y() + self.height() > window.height():
            corner.setY(max(0, corner.y() - area.height() - self.height()))
        self.move(max(0, min(corner.x(), window.width() - self.width())), corner.y())
        self.show()
        self.raise_()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        whole, gap = QRectF(self.rect()).adjusted(1, 1, -1, -1), theme.px(10)
        side = (whole.width() - 4 * gap) / 3
        with paint.painter_for(self) as painter:
            paint.box(painter, whole, "card")
            paint.outline(painter, whole, "faint", 1.5)
            for at, tile in enumerate(self.tiles):
                area = QRectF(gap + at * (side + gap), gap, side, side + theme.px(17))
                paint_tile(painter, area, tile, 1)
            below = QRectF(gap, area.bottom() + 6, 2 * side + gap, theme.px(36))
            draw_formula(painter, below, self.formula, size=17)
            key = QRectF(area.x(), below.y() + 3, side, theme.px(8))
            painter.drawImage(key, paint.to_image(HEAT[None]))
            ends = QRectF(key.x(), key.bottom(), side, theme.px(16))
            paint.text(painter, ends, "same", "muted", paint.LEFT, 11)
            paint.text(painter, ends, "most different", "muted", paint.RIGHT, 11)
