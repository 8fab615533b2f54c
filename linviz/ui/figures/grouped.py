"""Pictures under headings: in blocks, or in a row for each model."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linviz.learn.base.arrays import Bytes
from linviz.ui.figures.figure import Body
from linviz.ui.figures.pictures import GAP, TEXT, TilePainter, largest_pitch, pitch_for
from linviz.ui.figures.words import height_of, width_of, write
from linviz.ui.widgets import paint
from linviz.ui.widgets.tiles import Tile

Group = tuple[str, Sequence[Tile]]


def groups(blocks: Sequence[Group], widths: Iterable[int], least: float = 46) -> Body:
    """A block of pictures under each heading, as many wide as suits best of `widths`."""
    own, gap = TilePainter([tile for _, tiles in blocks for tile in tiles], least), 12
    word = pitch_for(((name, True) for name, _ in blocks), 0) + GAP
    leasts = {across: max(own.least, word / across) for across in widths}

    @cache
    def heading_height(width: int) -> float:
        return 5 + max(height_of(name, width, TEXT, True) for name, _ in blocks)

    def bands(across: int, each: int, pitch: float) -> list[float]:
        """The height of each band of `each` blocks."""
        sizes = [
            max(len(tiles) for _, tiles in blocks[at : at + each])
            for at in range(0, len(blocks), each)
        ]
        heading, row = heading_height(int(across * pitch) - GAP), own.height(pitch)
        return [heading + math.ceil(size / across) * row + 4 for size in sizes]

    def shapes(width: float) -> list[tuple[int, int]]:
        """Pictures across a block and blocks in a band, for the few fewest bands."""
        found = []
        for across, pitch in leasts.items():
            most = int((width + gap + 1e-6) / (across * pitch + gap))
            fewest = math.ceil(len(blocks) / most) if most else 0
            found += [(across, math.ceil(len(blocks) / (fewest + n))) for n in range(4) if most]
        return found

    def widest(width: float, across: int, each: int) -> float:
        return min(((width + gap) / each - gap) / across, 2.5 * leasts[across])

    def least_height(width: float) -> float:
        return min(sum(bands(*shape, leasts[shape[0]])) for shape in shapes(width))

    def best_height(width: float) -> float:
        return min(sum(bands(*shape, widest(width, *shape))) for shape in shapes(width))

    def draw(painter: QPainter, area: QRectF) -> None:
        def pitch_with(shape: tuple[int, int]) -> float:
            limits = leasts[shape[0]], widest(area.width(), *shape)
            return largest_pitch(lambda pitch: sum(bands(*shape, pitch)), *limits, area.height())

        across, each = shape = max(shapes(area.width()), key=pitch_with)
        pitch, top = pitch_with(shape) or leasts[across], area.y()
        width, step = (
            int(across * pitch) - GAP,
            min((area.width() + gap) / each, 1.2 * across * pitch + gap),
        )
        start = area.center().x() - ((each - 1) * step + across * pitch) / 2
        for band, height in enumerate(bands(across, each, pitch)):
            for at, (name, tiles) in enumerate(blocks[band * each :][:each]):
                left = start + at * step
                place = QRectF(left + GAP / 2, top, width, heading_height(width) - 3)
                paint.box(painter, place, "well", 2)
                write(painter, place.translated(0, 1), name, "text", TEXT, True, paint.CENTRE)
                for number, tile in enumerate(tiles):
                    down, along = divmod(number, across)
                    y = place.bottom() + 3 + down * own.height(pitch)
                    own.draw(painter, left + along * pitch, y, pitch, tile)
            top += height

    narrowest = min(across * pitch for across, pitch in leasts.items())
    return Body(draw, least_height, narrowest, best_height)


def picture_rows(headings: Sequence[str], classes: Sequence[str], rows: Sequence[Bytes]) -> Body:
    """A row for each heading and a column for each class. Many classes go on in further bands."""
    lines = (line for heading in headings for line in heading.splitlines())
    margin = min(max(width_of(line, TEXT) for line in lines), 150) + 8
    tallest = max(height_of(heading, margin - 6, TEXT) for heading in headings)
    least = pitch_for(((name, False) for name in classes), 48)

    @cache
    def names_height(width: int) -> float:
        return max(height_of(name, width, TEXT) for name in classes) + 2

    def in_band(width: float) -> int:
        most = max(1, int((width - margin) / least))
        return math.ceil(len(classes) / math.ceil(len(classes) / most))

    def widest(width: float) -> float:
        return min((width - margin) / in_band(width), 120)

    def height(width: float, pitch: float) -> float:
        band = names_height(int(pitch)) + len(rows) * max(pitch, tallest + 3) + 6
        return math.ceil(len(classes) / in_band(width)) * band

    def draw(painter: QPainter, area: QRectF) -> None:
        each, top = in_band(area.width()), area.y()
        pitch = (
            largest_pitch(partial(height, area.width()), least, widest(area.width()), area.height())
            or least
        )
        row, names = max(pitch, tallest + 3), names_height(int(pitch))
        top += max(0, area.height() - height(area.width(), pitch)) / 2
        start = area.center().x() - (margin + each * pitch) / 2
        for first in range(0, len(classes), each):
            for at, heading in enumerate(headings):
                spare = row - height_of(heading, margin - 6, TEXT)
                place = QRectF(start, top + names + at * row + spare / 2, margin - 6, 0)
                write(painter, place, heading, size=TEXT, align=paint.RIGHT)
            for column, name in enumerate(classes[first : first + each]):
                left = start + margin + column * pitch
                place = QRectF(
                    left, top + names - 2 - height_of(name, int(pitch), TEXT), int(pitch), 0
                )
                write(painter, place, name, size=TEXT, align=paint.CENTRE)
                for at, pictures in enumerate(rows):
                    place = QRectF(left + 1.5, top + names + at * row, pitch - 3, row - 3)
                    paint.picture(painter, place, pictures[first + column])
            top += names + len(rows) * row + 6

    least_width = margin + min(len(classes), 10) * least + 1
    return Body(draw, lambda w: height(w, least), least_width, lambda w: height(w, widest(w)))
