"""The readings of imported weights to choose from, and the line that leads back to them."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QWidget

from linviz.files.weights.formats import OTHER_SUFFIXES, SUFFIXES
from linviz.render.features import draw_templates
from linviz.state.session import Session
from linviz.state.weights import Candidates
from linviz.ui.app.notices import Notices, Offer
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import button, label
from linviz.ui.widgets.layouts import column, row
from linviz.ui.widgets.table import Table
from linviz.ui.widgets.template_rows import TemplateRows
from linviz.wording.weights import has_warning, loss_text, preprocessing_title, run_figures, warning

WEIGHT_FILES = f"Weights ({' '.join(f'*{suffix}' for suffix in (*SUFFIXES, *OTHER_SUFFIXES))})"

_COLUMNS = [
    ("Preprocessing", 270),
    ("Channels", 75),
    ("Accuracy", 75),
    ("Softmax loss", 95),
    ("With −W", 75),
    ("", 150),
]
_MOST_TEMPLATES = 10


class WeightsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, found: Candidates) -> None:
        super().__init__(parent)
        self._session, self._found = session, found
        self.setWindowTitle("How to read these weights")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        best = found.readings[0]
        self._columns = list(range(len(_COLUMNS)))
        if not any(reading.channels_first for reading in found.readings):
            self._columns.remove(1)
        question = label(
            f"Which input was {found.run.name} trained on? Each reading was tried on "
            f"{best.images:,} training images. The most plausible comes first, and need not be "
            "the most accurate.",
            wrap=True,
        )
        self.warning = label(warning(best), "strong", wrap=True)
        self.table = Table("Readings", "Choose the preprocessing that your training code used.")
        headings = [_COLUMNS[at] for at in self._columns]
        self.table.show_rows(headings, len(found.readings), self._cell)
        self.templates = TemplateRows("Templates", "The weights as images, under this reading.")
        self.use = button("Use this reading", "Show the weights this way.", self.accept, "primary")
        self.use.setDefault(True)
        cancel = button("Cancel", "Keep the reading that is in use.", self.reject)
        layout = column(
            question,
            self.warning,
            (self.table, 1),
            self.templates,
            row(None, cancel, self.use),
            gap=10,
        )
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        self.warning.setVisible(bool(self.warning.text()))
        self.templates.setFixedHeight(theme.px(96))
        self.table.selectionModel().currentRowChanged.connect(self._show_templates)
        self.table.selectRow(max(0, found.current))
        self.table.doubleClicked.connect(self.accept)
        self.accepted.connect(self._choose)
        session.data.about_to_change.connect(self.reject)
        rows = min(len(found.readings), 14) + 2 * bool(self.warning.text())
        wanted = theme.px(800), theme.px(250 + 25 * rows)
        self.resize(min(wanted[0], parent.width()), min(wanted[1], parent.height() - 40))
        self.open()
        self.table.setFocus()

    def _cell(self, position: int, at: int) -> str:
        reading = self._found.readings[position]
        first = "from the file" if reading.from_file else "most plausible"
        marks = [first] * (position == 0 and reading.verdict != "useless")
        return (
            preprocessing_title(reading),
            "first" if reading.channels_first else "last",
            f"{reading.accuracy:.1%}",
            loss_text(reading.loss),
            f"{reading.negated_accuracy:.1%}",
            ", ".join(marks + ["in use"] * (position == self._found.current)),
        )[self._columns[at]]

    def _show_templates(self) -> None:
        run, reading = self._found.run, self._found.readings[self.table.currentIndex().row()]
        pictures = draw_templates(
            run.representation, reading.model.class_templates[:_MOST_TEMPLATES]
        )
        network = run.settings.model_kind.has_hidden_units
        heading = "Most influential\nhidden unit" if network else "Templates"
        self.templates.show_rows([heading], run.classes[: len(pictures)], [pictures], "")

    def _choose(self) -> None:
        self._session.weights.choose(self._found, self.table.currentIndex().row())


class WeightsNotice(QObject):
    """While an imported run is in view: its figures, how it is read, and a way to change that."""

    def __init__(self, window: QWidget, session: Session, notices: Notices) -> None:
        super().__init__(window)
        self._window, self._session, self._notices = window, session, notices
        self._reported: object = None
        session.weights.offered.connect(self._offer)
        session.training.runs_changed.connect(self._report)

    def _offer(self, found: Candidates) -> None:
        for earlier in self._window.findChildren(WeightsDialog):
            earlier.reject()
        WeightsDialog(self._window, self._session, found)

    def _report(self) -> None:
        run, weights = self._session.training.run, self._session.weights
        run = run if run and run.outcome == "imported" else None
        if (run, weights.can_reread) == self._reported:
            return
        self._reported = run, weights.can_reread
        if run is None:
            self._notices.drop("weights")
            return
        tip = "See the accuracy and the loss under each preprocessing, and choose one."
        offers: list[Offer] = [("Change reading…", tip, weights.reread)]
        words = f"{run_figures(run)} {run.note}"
        notice = self._notices.post("weights", words, offers * weights.can_reread, has_warning(run))
        notice.dismiss.hide()  # It is the way to the other readings, and leaves with the run.
