"""The whole confusion matrix as a figure."""

import numpy as np

from linviz.learn.evaluate.confusions import most_confused
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.key import Swatch
from linviz.ui.figures.tables import matrix
from linviz.ui.widgets.confusion_matrix import RIGHT_COLOUR, WRONG_COLOUR
from linviz.ui.widgets.matrix_model import MatrixCell
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.wording import no_data


def confusion_figure(pane: Pane) -> Figure:
    problem, state = pane.session.data.problem, pane.session.confusion
    if problem is None or (found := state.current) is None:
        raise NoFigureError(pane.title, state.why_none() if problem else no_data(pane.session))
    if not len(found.rows):
        raise NoFigureError(pane.title, "The validation split is empty.")
    classes = problem.classes
    counts, shares = found.confusion(len(classes))
    strengths = 0.1 + 0.9 * shares / np.nanmax(shares)
    cells = {
        (true, column): MatrixCell(
            str(counts[true, column]),
            float(strengths[true, column]),
            RIGHT_COLOUR if true == column else WRONG_COLOUR,
        )
        for true, column in np.argwhere(counts).tolist()
    }
    accuracies = ["–" if np.isnan(own) else f"{own:.0%}" for own in shares.diagonal()]
    pairs = ", ".join(
        f"{classes[pair.true]} → {classes[pair.predicted]} ({pair.count:,})"
        for pair in most_confused(counts, 5)
    )
    return Figure(
        pane.title,
        pane.about(pane.subtitle.text()),
        matrix(
            classes, classes, cells, ("true class", "predicted class"), ["accuracy", *accuracies]
        ),
        [Swatch("right", RIGHT_COLOUR), Swatch("mistaken", WRONG_COLOUR)],
        f"Each cell counts images, of {len(found.rows):,} in all, and a blank one has none. "
        "Darker is a larger share of the true class." + f"\nMost confused: {pairs}." * bool(pairs),
    )
