"""Both losses as sums that can be checked by hand, and the check of the gradient."""

import numpy as np

from linviz.state.explain import Example
from linviz.state.session import Session
from linviz.ui.widgets.controls import button, label
from linviz.ui.widgets.formula import Formula, number
from linviz.ui.widgets.layouts import column, group, scrolling
from linviz.ui.workspaces.common.pane import Pane

_MOST_TERMS = 4


def _svm(example: Example) -> str:
    losses = example.losses
    terms = np.delete(losses.margins, example.label)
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


def _last_line(example: Example) -> str:
    if example.image is None:
        values, mean = example.lecture_losses
        worked = " + ".join(f"{value:.3g}" for value in values)
        return f"\\t{{The lecture's cat, car and frog: }}L = ({worked}) / 3 = {number(mean)}"
    plan = example.image.trained.run.plan
    rule = "\\t{One step adds to }W_j\\t{:  }−η ((∂L/∂s_j) x + 2λW_j)"
    return f"{rule},  η = \\t{{{plan.lr:g}}},  λ = \\t{{{plan.reg:g}}}" if plan.lr else rule


class LossesPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "The two losses")
        tip = (
            "Test linviz's own formula for the gradient: nudge some weights up and down, and "
            "compare the loss's change with it."
        )
        self.check = button("Check the gradient", tip, session.explain.check_gradient)
        self.formulas = Formula(), Formula(42), Formula()
        self.finding = label(wrap=True)
        lines = column(self.finding, *self.formulas, None, gap=2)
        self.build([self.check], (scrolling(group(lines)), 1))
        self.watch(session.explain.changed, session.data.changed)

    def refresh(self) -> None:
        example, found = self.session.explain.example, self.session.explain.check
        for formula, write in zip(self.formulas, (_svm, _softmax, _last_line), strict=True):
            formula.show_source(write(example) if example else "")
        image = example.image if example else None
        self.check.setEnabled(bool(image and np.isfinite(image.trained.run.plan.reg)))
        imported = bool(image and image.trained.run.outcome == "imported")
        self.check.setText("Check linviz's gradient" if imported else "Check the gradient")
        self.check.setAccessibleName(self.check.text())
        words = "" if example else "The losses show once there are scores."
        if found and len(found.analytic):
            at = np.argmax(np.abs(found.analytic))
            words = (
                f"{'✓ They agree' if found.agrees else '✗ They differ'} on {len(found.analytic)} "
                f"weights: relative error {found.error:.0e}. The largest is "
                f"{found.analytic[at]:.7g} by formula and {found.numerical[at]:.7g} by nudging."
            )
            if imported:
                words = (
                    "This tests linviz's own formula, not these weights or the code that trained "
                    f"them. {words[2:].replace('They', 'Formula and nudging', 1)}"
                )
        if found and found.on_kink:
            words += f" {found.on_kink} probes crossed a hinge, where there is no derivative."
        self.finding.setText(words.strip())
        self.finding.setVisible(bool(words))
