"""The split as a diagram, with its sizes, seed and order."""

from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.learn.data.dataset import PARTS
from linviz.state.session import Session
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import checkbox
from linviz.ui.widgets.layouts import Flow
from linviz.ui.widgets.numbers import NumberField
from linviz.ui.widgets.overrides import guarded
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import no_data

_SIZES = {
    "train": ("Train", "How many images the classifiers learn from."),
    "val": ("Validation", "How many images are held out for choosing settings."),
    "test": ("Test", "How many images are held back for the final score."),
}
_COLOURS = {"train": "accent", "validation": "second", "test": "muted", "unused": "faint"}


@guarded
class _Diagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sizes: dict[str, int] = {}
        self.message = ""

    def minimumSizeHint(self) -> QSize:
        return QSize(50, theme.px(30))

    def paintEvent(self, event: QPaintEvent) -> None:
        sizes = {part: size for part, size in self.sizes.items() if size}
        height = min(self.height(), theme.px(70))
        with paint.painter_for(self) as painter:
            paint.paragraph(painter, QRectF(self.rect()), "" if sizes else self.message)
            left, top, bar = 0.0, (self.height() - height) / 2, max(6, height - theme.px(18))
            for at, (part, size) in enumerate(sizes.items()):
                width = self.width() * size / sum(sizes.values())
                paint.box(painter, QRectF(left, top, max(2, width - 2), bar), _COLOURS[part])
                # A key, since a small part has no room for its name under its own bar.
                line, words = theme.px(18), f"{part} {size / sum(sizes.values()):.0%}"
                place = QRectF(at * theme.px(130), top + bar, theme.px(105), line)
                swatch = QRectF(place.x(), place.y() + line / 3, line / 2, line / 2)
                paint.box(painter, swatch, _COLOURS[part], 2)
                paint.text(painter, place.translated(0.8 * line, 1), words, "text", paint.LEFT, 12)
                left += width


class SplitPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Split")
        self.fields = {
            key: NumberField(name, tip, partial(self._set, key), whole=True, automatic=True)
            for key, (name, tip) in _SIZES.items()
        }
        tip = "Decides which images go where, with each class in proportion."
        self.fields["seed"] = NumberField(
            "Seed", tip, partial(self._set, "seed"), whole=True, width=50
        )
        tip = "Take the images as the files list them, as published protocols do."
        self.ordered = checkbox("In file order", tip, partial(self._set, "ordered"))
        self.diagram = _Diagram()
        for field in self.fields.values():
            field.setSizePolicy(self.ordered.sizePolicy())
        self.build([], (self.diagram, 1), Flow(*self.fields.values(), self.ordered, gap=14))
        self.watch(session.data.changed, session.requests.changed)

    def _set(self, key: str, value: float | None) -> None:
        self.session.requests.change_split(**{key: value})

    def refresh(self) -> None:
        data = self.session.data
        requests = self.session.requests
        asked = requests.exposing.split if requests.exposing else requests.split
        if data.loading.busy and self.diagram.sizes:
            return
        for key, field in self.fields.items():
            used = getattr(data.problem.split.settings, key) if data.problem else None
            field.show_value(getattr(asked, key), used)
        self.ordered.setChecked(asked.ordered)
        self.subtitle.say("learn on the first part, choose on the second, report on the third")
        self.diagram.sizes, self.diagram.message = {}, no_data(self.session)
        if problem := data.problem:
            sizes = {part: len(problem.split.part(part)) for part in PARTS}
            self.diagram.sizes = sizes | {"unused": len(problem.dataset) - sum(sizes.values())}
        sizes_in_words = ", ".join(f"{size:,} {part}" for part, size in self.diagram.sizes.items())
        self.diagram.setAccessibleName(sizes_in_words or self.diagram.message)
        self.diagram.update()
