"""Pictures with their captions, and a gallery of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linviz.ui.figures.figure import Body
from linviz.ui.figures.words import height_of, width_of, write
from linviz.ui.widgets import paint
from linviz.ui.widgets.tiles import Tile, paint_photo

MOST_IMAGES = 120
"""Of a list that may be endless."""
GAP, TEXT, _LINE = 5, 11, 15
_WIDEST_NAME = 96
_PHOTO = 384
"""The side of a photo's sharp copy. `MOST_IMAGES` of them fit the store of decoded photos."""


def first_of(shown: int, total: int, things: str) -> str:
    return f"the first {shown:,} of {total:,} {things}" if shown < total else f"{total:,} {things}"


def draw_picture(painter: QPainter, area: QRectF, tile: Tile) -> None:
    sharp = tile.sharp(_PHOTO) if tile.sharp else None
    paint_photo(painter, area, tile.picture if sharp is None else sharp, sharp is not None)


def _caption(tile: Tile) -> str:
    return f"{paint.MARKS.get(tile.tone, '')}\N{NO-BREAK SPACE}{tile.caption}".strip()


def pitch_for(texts: Iterable[tuple[str, bool]], least: float) -> float:
    """Wide enough that no ordinary word is broken. Each text comes with whether it is bold."""
    words = {(word, bold) for text, bold in texts for word in text.split(" ")}
    widest = max((width_of(word, TEXT, bold) for word, bold in words), default=0)
    return max(least, min(widest, _WIDEST_NAME) + 3)


def largest_pitch(
    height: Callable[[float], float], least: float, most: float, room: float
) -> float:
    """The largest pitch from `least` to `most` whose height fits the room, or 0 if none does."""
    if height(least) > room + 1:
        return 0
    if height(most) <= room + 1:
        return most
    while most > 1.02 * least:
        middle = (least + most) / 2
        least, most = (middle, most) if height(middle) <= room + 1 else (least, middle)
    return least


class TilePainter:
    """Draws tiles, all with the same room for text under their pictures."""

    def __init__(self, tiles: Sequence[Tile], least: float) -> None:
        self._captions = {(_caption(tile), tile.strong) for tile in tiles}
        self._details = {(tile.detail, tile.strong) for tile in tiles}
        self.least = pitch_for(self._captions | self._details, least)
        self._heights: dict[int, tuple[float, float]] = {}

    def _text(self, pitch: float) -> tuple[float, float]:
        if (width := int(pitch)) not in self._heights:
            captions, details = (
                max((height_of(text, width, TEXT, bold) for text, bold in texts), default=0)
                for texts in (self._captions, self._details)
            )
            self._heights[width] = captions, details
        return self._heights[width]

    def height(self, pitch: float) -> float:
        text = sum(self._text(pitch))
        return pitch + text + 4 * bool(text)

    def draw(self, painter: QPainter, left: float, top: float, pitch: float, tile: Tile) -> None:
        side = pitch - GAP
        draw_picture(painter, QRectF(left + GAP / 2, top, side, side), tile)
        below = QRectF(left, top + side + 1, int(pitch), 0)
        texts = [(_caption(tile), tile.tone or "text"), (tile.detail, "muted")]
        if tile.share is not None:  # Bars come first, so that they line up.
            bar = QRectF(left + GAP / 2, below.y(), side, _LINE - 1)
            paint.bar(painter, bar, tile.share, "soft")
            texts = [(tile.detail, "text"), texts[0]]
        for words, ink in texts:
            below.moveTop(write(painter, below, words, ink, TEXT, tile.strong, paint.CENTRE))


def gallery(tiles: Sequence[Tile], least: float = 50) -> Body:
    """Pictures row by row, as large as the area allows."""
    own, count = TilePainter(tiles, least), len(tiles)

    def most_columns(width: float) -> int:
        return max(1, min(count, int(width / own.least)))

    def height(columns: int, pitch: float) -> float:
        return math.ceil(count / columns) * own.height(pitch)

    def best_height(width: float) -> float:
        rows = math.ceil(count / most_columns(width))
        columns = math.ceil(count / max(rows, 1 + (count > 7)))
        return height(columns, min(width / columns, 240))

    def draw(painter: QPainter, area: QRectF) -> None:
        def pitch_with(columns: int) -> float:
            most = area.width() / columns
            return largest_pitch(partial(height, columns), own.least, most, area.height())

        columns = max(range(most_columns(area.width()), 0, -1), key=pitch_with)
        columns = math.ceil(count / math.ceil(count / columns))  # Rows of even length.
        pitch = pitch_with(columns) or own.least
        left = area.center().x() - columns * pitch / 2
        top = area.center().y() - height(columns, pitch) / 2
        for at, tile in enumerate(tiles):
            down, across = divmod(at, columns)
            own.draw(painter, left + across * pitch, top + down * own.height(pitch), pitch, tile)

    return Body(draw, lambda w: height(most_columns(w), own.least), own.least, best_height)
