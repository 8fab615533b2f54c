"""The frames of the templates forming. They are painted without a widget, on any thread."""

import math
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from linviz.learn.base.arrays import Bytes
from linviz.learn.base.work import Report
from linviz.learn.runs.run import Run
from linviz.render.features import draw_templates
from linviz.ui.widgets import paint, theme

_WIDTH = 1000
_MOST_FRAMES = 48


def frames(run: Run, classes: Sequence[str], report: Report) -> tuple[Iterator[Bytes], list[int]]:
    """The frames, and the milliseconds for which each is shown."""
    timeline = run.history.timeline
    chosen = timeline[:: -math.ceil(len(timeline) / _MOST_FRAMES)][::-1]
    count = len(classes)
    columns = min(count, 5) if count <= 10 else math.ceil(math.sqrt(2 * count))
    pitch = max(40, min(_WIDTH // columns, 200))
    line, unit = max(14, pitch // 7), 100 / theme.px(100)

    def draw() -> Iterator[Bytes]:
        for done, snapshot in enumerate(chosen):
            report(done / len(chosen), "Drawing the animation")
            height = math.ceil(count / columns) * (pitch + line)
            image = QImage(max(400, columns * pitch) + 8, height + 44, QImage.Format.Format_RGB32)
            image.fill(theme.colour("card"))
            with QPainter(image) as painter:
                for at, picture in enumerate(
                    draw_templates(run.representation, snapshot.model.templates)
                ):
                    left, top = 4 + at % columns * pitch, 40 + at // columns * (pitch + line)
                    paint.picture(painter, QRectF(left + 4, top + 4, pitch - 8, pitch - 8), picture)
                    below = QRectF(left, top + pitch - 4, pitch, line)
                    paint.text(painter, below, classes[at], size=0.68 * line * unit)
                heading = QRectF(8, 4, image.width() - 16, 34)
                words = f"step {snapshot.step:,}"
                if snapshot.evaluation and not math.isnan(snapshot.evaluation.validation_accuracy):
                    words += f", validation {snapshot.evaluation.validation_accuracy:.1%}"
                paint.text(painter, heading, words, "muted", paint.RIGHT, 18 * unit)
                heading.setWidth(heading.width() - 270)
                paint.text(painter, heading, run.name, "text", paint.LEFT, 18 * unit, bold=True)
            yield paint.from_image(image)

    return draw(), [140] * (len(chosen) - 1) + [2_500]
