"""Both losses as sums that can be checked by hand, and the check of the gradient."""

import numpy as np

from linviz.learn.evaluate.gradient_check import GradientCheck
from linviz.learn.evaluate.ranking import MANY_CLASSES, TOP, leading_classes
from linviz.state.example import Example, ScoredImage
from linviz.state.session import Session
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.tables import paragraphs
from linviz.ui.widgets.controls import button, label
from linviz.ui.widgets.formula import Formula, addends, number
from linviz.ui.widgets.layouts import column, group, scrolling
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.explain.subject import about_example

_MOST_TERMS = 4
_SUBSCRIPTS = str.maketrans("12", "₁₂")


def _svm(example: Example) -> str:
    losses = example.losses
    terms = np.delete(addends(losses.margins, losses.svm), example.label)
    terms = terms if len(terms) <= _MOST_TERMS else np.sort(terms[terms > 0])[::-1]
    worked = " + ".join([*map(number, terms[:_MOST_TERMS]), *["…"] * (len(terms) > _MOST_TERMS)])
    steps = f"{worked} = " if len(terms) > 1 else ""
    return f"L_\\t{{SVM}} = Σ_{{j≠y}} \\t{{max}}(0, s_j − s_y + Δ) = {steps}{number(losses.svm)}"


def _softmax(example: Example) -> str:
    losses = example.losses
    return (
        "L_\\t{softmax} = −\\t{log} \\frac{e^{s_y}}{Σ_k e^{s_k}} = "
        f"−\\t{{log}} {losses.probabilities[example.label]:.4g} = {number(losses.softmax, 4)}"
    ).replace("e-", "\\t{e−}")


def _lecture(example: Example) -> str:
    values, mean = example.lecture_losses
    worked = " + ".join(f"{value:.3g}" for value in values)
    return f"\\t{{The lecture's cat, car and frog: }}L = ({worked}) / 3 = {number(mean)}"


def _setting(value: float) -> str:
    return f"\\t{{{value:.4g}}}".replace("-", "−")


def _optimizer(image: ScoredImage) -> str:
    """The run's rule for the step that follows the one in view."""
    run = image.trained.run
    if not run.plan.lr:
        return "\\t{Imported weights come without an optimizer.}"
    rule, momentum = "W ← W − ηg", run.settings.momentum
    if momentum:
        rule = f"v ← {_setting(momentum)} v + g,  W ← W − ηv"
    rate = f"η = {_setting(image.rate)}"
    if image.rate != run.plan.lr:
        rate += f"\\t{{, decayed from }}{_setting(run.plan.lr)}"
    return f"\\t{{At step {image.trained.step:,}:  }}{rule},  {rate}"


def _pictured(image: ScoredImage, layer: int) -> str:
    """What the chain's last column shows. A real step averages g over a batch."""
    run, gradient = image.trained.run, "g_j = (∂L/∂s_j) x + 2λW_j"
    if image.hidden:
        gradient = {1: "g_k = (∂L/∂z_k) x + 2λW_{1,k}", 2: "g_j = (∂L/∂s_j) h + 2λW_{2,j}"}[layer]
    old_v = "\\t{, from }v = 0" if run.settings.momentum and image.rate else ""
    shown = f"\\t{{Pictured: }}−{'η' * bool(image.rate)}g\\t{{ of this image alone}}{old_v}"
    return f"{shown}.  {gradient},  λ = {_setting(run.plan.reg)}"


def _lines(example: Example | None, layer: int) -> tuple[str, str, str, str]:
    if example is None:
        return "", "", "", ""
    if example.image is None:
        return _svm(example), _softmax(example), _lecture(example), ""
    image = example.image
    return _svm(example), _softmax(example), _optimizer(image), _pictured(image, layer)


def _leaders(example: Example | None) -> str:
    """With many classes, the chain has no room for all of these, or for their whole names."""
    if example is None or len(example.classes) < MANY_CLASSES:
        return ""
    true, shares = example.label if example.has_true_class else None, example.losses.probabilities
    ranks = leading_classes(example.scores, true)
    named = {j: f"{example.classes[j]} ({shares[j]:.3f})" for j in ranks}
    words = f"Top five by p: {', '.join(list(named.values())[:TOP])}."
    if true is not None:
        words += f" True class: {named[true]}, number {ranks[true]:,} of {len(shares):,}."
    return words


def _names(parameters: list[str]) -> str:
    *others, last = (name.translate(_SUBSCRIPTS) for name in parameters)
    return f"{', '.join(others)} and {last}" if others else last


def _finding(found: GradientCheck, imported: bool) -> str:
    sentences, unmeasured = [], [name for name in found.parameters if name not in found.measured]
    if imported:
        sentences.append(
            "This tests linviz's own formula, not these weights or the code that trained them."
        )
    if found.measured:
        who = "Formula and nudging" if imported else "✓ They" if found.agrees else "✗ They"
        names = found.wrong or found.measured
        checks = [found.parameters[name] for name in names]
        every = "every parameter, " * (found.agrees and not unmeasured)
        analytic = np.concatenate([check.analytic for check in checks])
        numerical = np.concatenate([check.numerical for check in checks])
        at = np.argmax(np.abs(analytic if found.agrees else analytic - numerical))
        sentences.append(
            f"{who} {'agree' if found.agrees else 'differ'} on {every}{_names(names)}: "
            f"{len(analytic)} probes, relative error up to {found.error:.0e}. The "
            f"{'steepest' if found.agrees else 'worst'} is {analytic[at]:.7g} by formula and "
            f"{numerical[at]:.7g} by nudging."
        )
    if found.on_kink:
        sentences.append(
            f"Left out: {found.on_kink} that crossed a hinge of max(0, ·), "
            "where there is no derivative."
        )
    if unmeasured:
        sentences.append(f"That leaves {_names(unmeasured)} unchecked.")
    return " ".join(sentences)


class LossesPane(Pane):
    exports = ("scores",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "The two losses")
        tip = (
            "Test linviz's own formula for the gradient: nudge some numbers of every parameter, "
            "biases too, up and down, and compare the loss's change with it."
        )
        self.check = button("Check the gradient", tip, session.explain.check_gradient)
        self.formulas = Formula(23), Formula(40), Formula(23), Formula(23)
        self.finding, self.leaders = label(wrap=True), label(wrap=True)
        lines = column(self.finding, self.leaders, *self.formulas, None, gap=1)
        self.build([self.check], (scrolling(group(lines)), 1))
        self.watch(session.explain.changed, session.data.changed)

    def refresh(self) -> None:
        example, found = self.session.explain.example, self.session.explain.check
        lines = _lines(example, self.session.explain.layer)
        for formula, line in zip(self.formulas, lines, strict=True):
            formula.show_source(line)
        self.leaders.setText(_leaders(example))
        self.leaders.setVisible(bool(self.leaders.text()))
        image = example.image if example else None
        self.check.setEnabled(bool(image and np.isfinite(image.trained.run.plan.reg)))
        imported = bool(image and image.trained.run.outcome == "imported")
        self.check.setText("Check linviz's gradient" if imported else "Check the gradient")
        self.check.setAccessibleName(self.check.text())
        words = "" if example else "The losses show once there are scores."
        if found:
            words = _finding(found, imported)
        self.finding.setText(words)
        self.finding.setVisible(bool(words))

    def figure(self) -> Figure:
        state = self.session.explain
        if state.example is None:
            raise NoFigureError(self.title, self.finding.text())
        formulas = list(filter(None, _lines(state.example, state.layer)[:3]))
        body = paragraphs(list(filter(None, (self.leaders.text(), self.finding.text()))), formulas)
        return Figure(self.title, about_example(self), body)
