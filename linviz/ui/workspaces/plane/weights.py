"""W and b as a matrix of sliders."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout

from linviz.learn.plane.points import TERMS
from linviz.state.plane import CLASS_NAMES
from linviz.state.session import Session
from linviz.ui.widgets.controls import Caption, Slider, button, label
from linviz.ui.widgets.formula import number
from linviz.ui.widgets.layouts import column, group, scrolling
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.plane.marks import MARK_SIGNS

_TICKS_PER_UNIT = 20


class WeightsPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "W and b")
        self.zero = button("Zero", "Set every weight and bias to zero.", session.plane.zero)
        self._area = scrolling(group(column()))
        self._form: object = None
        self.cells: dict[tuple[int, int], tuple[Slider, Caption]] = {}
        self.build([self.zero], (self._area, 1))
        self.watch(session.plane.changed)

    def _set(self, row: int, at: int, value: int) -> None:
        self.session.plane.set_parameters(row, {at: value / _TICKS_PER_UNIT})

    def _lay_out(self, classes: int, terms: tuple[str, ...]) -> None:
        grid, self.cells = QGridLayout(), {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for row, name in enumerate(CLASS_NAMES[:classes]):
            grid.addWidget(label(f"{MARK_SIGNS[row]} {name}", "strong"), row, 0)
            for at, term in enumerate((*terms, "b")):
                what = f"Class {name}'s " + ("bias" if term == "b" else f"weight on {term}")
                slider = Slider(what, f"{what}.", -1, 1, partial(self._set, row, at))
                slider.colour, value = f"series{row}", Caption(width=50)
                grid.addLayout(column(value, slider, gap=0), row, at + 1)
                grid.setColumnStretch(at + 1, 1)
                self.cells[row, at] = slider, value
        self._area.setWidget(group(column(grid, None)))
        self.reordered.emit()

    def refresh(self) -> None:
        plane = self.session.plane
        linear, terms = plane.options.method == "linear", TERMS[plane.options.terms]
        if self._form != (plane.options.classes, terms):
            self._form = plane.options.classes, terms
            self._lay_out(*self._form)
        self._area.setEnabled(linear)
        self.zero.setEnabled(linear)
        steps = f"step {plane.steps:,}" if plane.steps else "set them, or press Train"
        self.subtitle.say(steps if linear else "kNN has no weights")
        table = plane.table
        reach = _TICKS_PER_UNIT * max(4, int(np.ceil(np.abs(table).max())))
        for (row, at), (slider, value) in self.cells.items():
            slider.show_value(round(table[row, at] * _TICKS_PER_UNIT), -reach, reach)
            value.say(f"  {(*terms, 'b')[at]} {number(table[row, at])}", "text")
