"""What a pane says about its figure. Lengths are in units of which ordinary text is 12 high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linviz.learn.base.errors import LinvizError
from linviz.ui.figures.key import Entry

Height = Callable[[float], float]
"""A height for a width."""


@dataclass(frozen=True)
class Body:
    """All between a figure's title and its key. With less room than it needs, it is scaled down."""

    draw: Callable[[QPainter, QRectF], None]
    least_height: Height
    least_width: float = 240
    best_height: Height | None = None
    """For a figure whose height is left open, if that is more than the least."""
    most_zoom: float = 1.0
    """How far it is enlarged where there is room to spare."""

    def height(self, width: float) -> float:
        return max(self.least_height(width), self.best_height(width) if self.best_height else 0)


@dataclass(frozen=True)
class Figure:
    title: str
    subtitle: str
    body: Body
    key: Sequence[Entry] = ()
    note: str = ""
    """How to read it. It stands under the key."""


class NoFigureError(LinvizError):
    def __init__(self, title: str, reason: str) -> None:
        super().__init__(f"“{title}” has nothing to export now. {reason}".strip())


def stretching(
    draw: Callable[[QPainter, QRectF], None], shape: float = 0.5, least_height: float = 130
) -> Body:
    """A drawing that fills any area. `shape` is its best height as a share of its width."""
    return Body(draw, lambda _: least_height, best_height=lambda width: shape * width)


def beside(left: Body, right: Body, share: float = 0.22, gap: float = 14) -> Body:
    """`left` gets `share` of the width."""

    def widths(width: float) -> tuple[float, float]:
        return share * (width - gap), (1 - share) * (width - gap)

    def draw(painter: QPainter, area: QRectF) -> None:
        first, second = widths(area.width())
        left.draw(painter, area.adjusted(0, 0, -second - gap, 0))
        right.draw(painter, area.adjusted(first + gap, 0, 0, 0))

    return Body(
        draw,
        lambda w: max(left.least_height(widths(w)[0]), right.least_height(widths(w)[1])),
        gap + max(left.least_width / share, right.least_width / (1 - share)),
        lambda w: max(left.height(widths(w)[0]), right.height(widths(w)[1])),
    )
