"""Runs side by side: their list, their curves and their templates."""

import numpy as np

from linviz.learn.base.arrays import Bytes
from linviz.learn.runs.run import Run
from linviz.render.curves import nearest_value
from linviz.render.features import draw_templates
from linviz.state.session import Session
from linviz.ui.figures.chart import chart_of
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.grouped import picture_rows
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.tables import table
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Choice, button
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.keys import Legend
from linviz.ui.widgets.layouts import Flow, row
from linviz.ui.widgets.lines import Line, round_ticks, ticks_within
from linviz.ui.widgets.plot import Plot
from linviz.ui.widgets.template_rows import TemplateRows
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.run_list import RunList, run_detail
from linviz.ui.workspaces.common.template_key import template_key
from linviz.ui.workspaces.common.wording import STRONGEST_UNITS

_QUANTITIES = {
    "validation_accuracy": "Validation accuracy",
    "train_accuracy": "Training accuracy",
    "validation_loss": "Validation loss",
}
_EMPTY = "Train some runs, and tick those to compare."


class RunsPane(Pane):
    exports = ("runs",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Compare")
        self.list = RunList(session, ticks=True)
        self.rename = button("Rename", "Give the selected run a name.", self.list.rename)
        self.delete = button(
            "Delete", "Remove the selected run. Edit > Undo brings it back.", self.list.delete
        )
        self.build([], (self.list, 1), row(self.rename, self.delete))
        self.watch(session.training.runs_changed)

    def refresh(self) -> None:
        self.list.refresh()
        self.subtitle.say(f"the last {theme.SERIES} ticked" * (self.list.count() > theme.SERIES))
        for control in (self.rename, self.delete):
            control.setEnabled(self.session.training.run is not None)

    def figure(self) -> Figure:
        runs = self.session.training.runs
        if not runs:
            raise NoFigureError(self.title, "Press Train. Each run is kept here.")
        rows = [(run.name, run_detail(self.session, n), *_recipe(run)) for n, run in runs.items()]
        headings = "Run", "Result", "λ", "Learning rate", "Steps", "Batch"
        return Figure("Runs", self.about(), table(headings, rows, names=2))


def _recipe(run: Run) -> tuple[str, ...]:
    """Imported weights have none."""
    plan, latest = run.plan, run.history.latest
    if not plan.steps:
        return ("–",) * 4
    return f"{plan.reg:g}", f"{plan.lr:g}", f"{latest.step if latest else 0:,}", f"{plan.batch:,}"


class _Comparing(Pane):
    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session, title)
        self.watch(session.training.runs_changed, session.training.model_changed)

    def delay(self) -> int:
        return 100 * self.session.training.running

    def compared(self) -> dict[int, Run]:
        runs, left_out = self.session.training.runs, self.session.training.left_out
        numbers = [n for n in runs if n not in left_out and runs[n].history.latest]
        return {number: runs[number] for number in numbers[-theme.SERIES :]}

    def _about_runs(self) -> str:
        shown, total = len(self.compared()), len(self.session.training.runs)
        return self.about(f"{shown} of {total} runs" * (shown < total))


class RunCurvesPane(_Comparing):
    exports = ("run_curves",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Curves")
        self._quantity = "validation_accuracy"
        self.quantity = Choice("Curve", "What to compare the runs by.", self._set_quantity, 160)
        kept("runs.curve", self.quantity)
        self.plot = Plot("Curves of the runs", "One line for each ticked run.")
        self.watch(self.plot.room_changed)
        self.legends = [Legend() for _ in range(theme.SERIES)]
        self.build([self.quantity], (self.plot, 1), Flow(*self.legends, gap=12))

    def _set_quantity(self, quantity: str) -> None:
        self._quantity = quantity
        self.invalidate()

    def refresh(self) -> None:
        self.quantity.offer(_QUANTITIES, self._quantity)
        lines = []
        for at, run in enumerate(self.compared().values()):
            steps, values = run.history.evaluated(self._quantity)
            # Correct code gives the same curve as linviz, and a solid line would hide that one.
            dashed, dots = bool(run.code), 8 * (len(steps) == 1)
            name, colour = run.name[:40], f"series{at}"
            lines.append(Line(steps, values, colour, name, dashed=dashed, dots=dots))
        for at, legend in enumerate(self.legends):
            legend.show_entries([(own.name, own.colour, own.dashed) for own in lines[at : at + 1]])
            legend.setVisible(at < len(lines))
        end = max([1, *(line.x.max(initial=1) for line in lines)])
        seen = np.concatenate([[0.0], *(line.y for line in lines)])
        loss = self._quantity == "validation_loss"
        y = round_ticks(0, seen.max() or 1, self.plot.tick_count(), "g" if loss else ".0%")
        self.plot.show_axes((0, end), ticks_within(0, end, 5), y, "step")
        self.plot.explain = lambda x: "\n".join(
            f"{line.name}: {found[1]:{'.4g' if loss else '.1%'}}"
            for line in lines
            if (found := nearest_value(line.x, line.y, x))
        )
        self.plot.show_lines(lines, message="" if lines else _EMPTY)

    def figure(self) -> Figure:
        quantity, runs = _QUANTITIES[self._quantity], self.compared().values()
        chart = chart_of(self, self.plot, quantity.lower())
        key = [
            Swatch(run.name, f"series{at}", "dashes" if run.code else "line")
            for at, run in enumerate(runs)
        ]
        return Figure(f"{quantity} of the runs", self._about_runs(), chart.body, key)


def _templates_by_class(run: Run, classes: list[str]) -> Bytes:
    """Blank where the run has no such class."""
    own = draw_templates(run.representation, run.history.timeline[-1].model.class_templates)
    if list(run.classes) == classes:
        return own
    pictures = np.full((len(classes), *own.shape[1:]), 128, np.uint8)
    pictures[[classes.index(name) for name in run.classes]] = own
    return pictures


class RunTemplatesPane(_Comparing):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Templates side by side")
        self.rows = TemplateRows(self.title, "One row for each ticked run. Click to show that run.")
        self.rows.chosen.connect(self._open)
        self._numbers: list[int] = []
        self.build([], (self.rows, 1))

    def _open(self, index: int) -> None:
        if (number := self._numbers[index // self.rows.columns]) in self.session.training.runs:
            self.session.open_run(number)

    def refresh(self) -> None:
        runs, card = self.compared(), self.session.data.card
        self._numbers = list(runs)
        networks = any(run.settings.model_kind.has_hidden_units for run in runs.values())
        self.subtitle.say(f"for a network, {STRONGEST_UNITS}" * networks)
        # A run from before the data set changed may have other classes, and gets more columns.
        classes = list(card.classes if card else ())
        classes += {name: 0 for r in runs.values() for name in r.classes if name not in classes}
        self.rows.show_rows(
            [
                f"{run.name}\n{run_detail(self.session, n)}".replace(" · ", "\n")
                for n, run in runs.items()
            ],
            classes,
            [_templates_by_class(r, classes) for r in runs.values()],
            _EMPTY,
        )

    def figure(self) -> Figure:
        rows, runs = self.rows, self.compared().values()
        if not runs:
            raise NoFigureError(self.title, _EMPTY)
        keys = {key.note: key for key in (template_key(run.representation) for run in runs)}
        return Figure(
            self.title,
            " · ".join(filter(None, [self._about_runs(), self.subtitle.text()])),
            picture_rows(rows.headings, rows.classes, rows.pictures),
            [entry for key in keys.values() for entry in key.entries],
            " ".join(keys),
        )
