"""kNN's accuracy against k, on the validation set or by cross-validation."""

import numpy as np

from linviz.learn.evaluate.validation import KCurve, best_choice
from linviz.learn.registry.choices import METRICS
from linviz.learn.registry.representations import kind_of
from linviz.state.session import Session
from linviz.ui.figures.chart import chart_of
from linviz.ui.figures.figure import Figure
from linviz.ui.widgets.controls import Caption, Choice, button, checkbox
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.layouts import Flow
from linviz.ui.widgets.lines import Line, round_ticks
from linviz.ui.widgets.plot import Plot
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.pane import Pane

_METHODS = {0: "On the validation set"} | {
    n: f"{n}-fold cross-validation" for n in (2, 3, 4, 5, 10, 20)
}
_COLOURS = {"l1": "accent", "l2": "second"}
_TICKS = [(float(np.log10(k)), str(k)) for k in (1, 2, 3, 5, 7, 10, 20, 30, 50, 100)]


def _lines(curve: KCurve) -> list[Line]:
    colour, name = _COLOURS[curve.metric], METRICS[curve.metric]
    x = np.log10(curve.ks)
    if len(curve.folds) == 1:
        return [Line(x, curve.mean, colour, name, dots=7)]
    x = x + (0.007 if curve.metric == "l2" else -0.007)
    spread = np.column_stack([curve.mean - curve.deviation, curve.mean + curve.deviation])
    return [
        Line(np.tile(x, len(curve.folds)), curve.folds.ravel(), colour, width=0, dots=4),
        Line(np.repeat(x, 2), spread.ravel(), colour, width=1, pairs=True),
        Line(x, curve.mean, colour, name),
    ]


class ChooseKPane(Pane):
    exports = ("k",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Accuracy against k")
        searches = self._searches = session.searches
        self._folds = 0
        tip = (
            "Cross-validation holds out each fold of the training images in turn: slower, steadier."
        )
        self.method = kept("k.folds", Choice("Method", tip, self._set_folds, 190))
        tip = "Try values of k from 1 to 100 with both distances. One search serves them all."
        self.search = button("Search", tip, self._search, "primary")
        self.search.setObjectName("tour:search")
        tip = "Also score training images. Each finds itself, so k = 1 looks perfect."
        self.training = checkbox("Training accuracy", tip, lambda _: self.invalidate())
        kept("k.training", self.training)
        self.plot = Plot(
            self.title, "Dots are folds, the line is their mean, and bars are their spread."
        )
        self.plot.explain = self._values
        self.watch(self.plot.room_changed)
        self.best = Caption(width=190)
        self.adopt = button(
            "Use the best", "Take this k and distance for the neighbours.", self._adopt
        )
        footer = Flow(self.training, self.plot.legend, self.best, self.adopt, gap=14)
        self.build([self.method, self.search], (self.plot, 1), JobBar(searches.k_job), footer)
        self.watch(searches.k_changed, session.query.knn_changed, session.data.changed)

    def _search(self) -> None:
        self.session.requests.when_ready("k", lambda: self._searches.search_k(self._folds))

    def _set_folds(self, folds: int) -> None:
        self._folds = folds

    def _adopt(self) -> None:
        if self._searches.curves:
            curve, at = best_choice(self._searches.curves)
            self.session.query.set_knn(curve.ks[at], curve.metric)
            self.session.results.enter_knn(curve.ks[at], curve.metric)

    def _overlaid(self) -> list[KCurve]:
        return self._searches.training_curves if self.training.isChecked() else []

    def refresh(self) -> None:
        curves, query = self._searches.curves, self.session.query
        self.method.offer(_METHODS, self._folds)
        self.search.setEnabled(self.session.data.problem is not None)
        lines = [line for curve in curves for line in _lines(curve)] + [
            Line(
                np.log10(c.ks),
                c.mean,
                _COLOURS[c.metric],
                f"{METRICS[c.metric]} train",
                dashed=True,
            )
            for c in self._overlaid()
        ]
        seen = np.concatenate([line.y for line in lines] or [np.array([0.0, 1.0])])
        low, high = max(0, seen.min() - 0.003), min(1, seen.max() + 0.003)
        y = round_ticks(low, high, self.plot.tick_count(), ".0%" if high - low > 0.08 else ".1%")
        self.plot.show_axes((-0.04, 2.04), _TICKS, y, "k, the number of neighbours")
        waiting = (
            "Searching…" if self._searches.k_job.busy else "Press Search to try k from 1 to 100."
        )
        marker = float(np.log10(query.k)) if curves else None
        self.plot.show_lines(lines, marker=marker, message="" if curves else waiting)
        self.best.say("")
        self.adopt.setEnabled(bool(curves))
        if curves:
            curve, at = best_choice(curves)
            used = " (in use)" * ((query.k, query.metric) == (curve.ks[at], curve.metric))
            best = f"{METRICS[curve.metric]}, k = {curve.ks[at]}: {curve.mean[at]:.1%}"
            method = f" over {len(curve.folds)} folds" * (len(curve.folds) > 1)
            self.best.say(f"Best{method}: {best}{used}", "text")

    def figure(self) -> Figure:
        chart = chart_of(self, self.plot, "accuracy")
        folds, problem = len(self._searches.curves[0].folds), self.session.data.problem
        method = f"{folds}-fold cross-validation" if folds > 1 else "on the validation set"
        features = kind_of(problem.representation).title if problem else ""
        dots = "Dots are folds, lines their mean, and bars one standard deviation each way. "
        note = f"{dots * (folds > 1)}{self.best.text().removesuffix(' (in use)')}."
        return Figure(self.title, self.about("kNN", features, method), chart.body, chart.key, note)

    def _values(self, x: float) -> str:
        curves = self._searches.curves
        if not curves:
            return ""
        at = int(np.argmin(np.abs(np.log10(curves[0].ks) - x)))
        lines = [f"k = {curves[0].ks[at]}"]
        for curve in curves:
            spread = f" ± {curve.deviation[at]:.1%}" if len(curve.folds) > 1 else ""
            lines.append(f"{METRICS[curve.metric]} {curve.mean[at]:.1%}{spread}")
        lines += [f"{METRICS[c.metric]} train {c.mean[at]:.1%}" for c in self._overlaid()]
        return "\n".join(lines)
