"""Saving figures and numbers for use elsewhere."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu

from linviz.files import exports
from linviz.files.safety import check_target
from linviz.files.weights import write_weights
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.evaluate.predictions import Trained
from linviz.learn.features.pretrained import Pretrained
from linviz.state.jobs import Job
from linviz.state.session import Session
from linviz.ui.app import animation
from linviz.ui.app.dialogs import FilePicker
from linviz.ui.app.figure_dialog import FigureChoices, FigureDialog
from linviz.ui.app.sharp_photos import when_sharp
from linviz.ui.app.table_exports import PANE_TABLES, VALIDATE_TABLES, Export, Write
from linviz.ui.figures.formats import FORMATS, as_image, png_of
from linviz.ui.workspaces.common.pane import Pane


def _trained(session: Session) -> tuple[Trained, tuple[str, ...]]:
    """A copy of what is shown, which stays as it is while training goes on."""
    shown = session.training.shown
    if shown is None or shown.run.history.latest is None:
        raise LinvizError("There is no run to export yet. Press Train first.")
    run = replace(shown.run, history=shown.run.history.copy())
    return replace(shown, run=run), run.classes


def _animation(session: Session) -> Write:
    shown, classes = _trained(session)
    pretrained = isinstance(shown.run.representation, Pretrained)
    if pretrained and session.training.usable is None:
        raise LinvizError("This animation needs the images and the features of this run.")
    problem = session.data.problem if pretrained else None
    return lambda path, report: exports.write_gif(
        path, *animation.frames(shown.run, classes, report, problem)
    )


def _weights(session: Session) -> Write:
    shown, classes = _trained(session)
    return lambda path, _: write_weights(path, shown.run, shown.model, classes)


def _curves(session: Session) -> Write:
    shown, _ = _trained(session)
    return lambda path, _: exports.write_curves(path, shown.run)


def _neighbours(session: Session) -> Write:
    answer = session.query.answer
    if answer is None:
        raise LinvizError("There are no neighbours to export. Select an image first.")
    dataset, found = answer.query.problem.dataset, answer.neighbours.first(session.query.k)
    return lambda path, _: exports.write_neighbours(path, dataset, found, answer.metric)


def _predictions(session: Session) -> Write:
    (shown, _), problem, part = _trained(session), session.data.problem, session.browser.part
    if problem is None or session.training.usable is None:
        raise LinvizError("Predictions need the images and the features of this run.")
    if session.browser.sealed:
        raise LinvizError("The test images are sealed. Open them, or choose another split.")

    def write(path: Path, report: Report) -> None:
        exports.write_predictions(path, problem.dataset, shown.predictions(problem, part, report))

    return write


def _duplicates(session: Session) -> Write:
    problem, pairs = session.data.problem, session.survey.duplicates.result
    if problem is None or pairs is None:
        raise LinvizError("There is no list of duplicates yet. Open Map > Duplicates first.")
    return lambda path, _: exports.write_duplicates(path, problem, pairs)


def _doubts(session: Session) -> Write:
    problem, doubts = session.data.problem, session.survey.doubts.result
    if problem is None or doubts is None:
        raise LinvizError("There is no list of doubts yet. Open Map > Doubtful labels first.")
    return lambda path, _: exports.write_doubtful_labels(path, problem.dataset, doubts)


DATA_EXPORTS: dict[str, Export] = {
    "animation": ("Templates Forming as &GIF…", "templates.gif", _animation),
    "weights": ("&Weights as npz…", "weights.npz", _weights),
    "curves": ("C&urves as CSV…", "curves.csv", _curves),
    "neighbours": ("&Neighbours as CSV…", "neighbours.csv", _neighbours),
    "predictions": ("P&redictions for the Split in View as CSV…", "predictions.csv", _predictions),
    "duplicates": ("&Duplicates as CSV…", "duplicates.csv", _duplicates),
    "doubts": ("Doubtful &Labels as CSV…", "doubtful-labels.csv", _doubts),
} | VALIDATE_TABLES


_ALL_EXPORTS = DATA_EXPORTS | PANE_TABLES


@contextmanager
def _reporting(session: Session) -> Iterator[None]:
    try:
        yield
    except LinvizError as error:
        session.failed.emit(error)


def _write_figure(drawn: QImage | bytes, path: Path, _: Report) -> None:
    exports.write_bytes(path, png_of(drawn) if isinstance(drawn, QImage) else drawn)


class Exporter:
    def __init__(self, picker: FilePicker) -> None:
        self._picker = picker
        self.choices = FigureChoices()

    def data(self, session: Session, kind: str) -> None:
        _, name, prepare = _ALL_EXPORTS[kind]
        with _reporting(session):
            write = prepare(session)
            if path := self._picker.target("Export", name):
                self._save(session, path, write)

    def ask(self, pane: Pane) -> None:
        """Shows the figure, and lets the user choose its size and format."""
        with _reporting(pane.session):
            with pane.page(self.choices.size):
                pass  # A pane with nothing to show raises, and gets no dialog.
            FigureDialog(pane, self.choices, partial(self.copy, pane), partial(self.save, pane))

    def copy(self, pane: Pane) -> None:
        """At the size that was last chosen."""
        size = self.choices.size

        def finish() -> None:
            with _reporting(pane.session):
                with pane.page(size) as page:
                    image = as_image(page)
                QApplication.clipboard().setImage(image)
                pixels = f"{page.width:,} × {page.height:,} pixels"
                pane.session.told.emit(f"Copied {pane.title} as a figure of {pixels}")

        when_sharp(pane, size, finish)

    def save(self, pane: Pane) -> bool:
        """Asks for a file. A name that ends like another format gets that format."""
        size, suffix = self.choices.size, self.choices.suffix
        name = "-".join(re.findall("[a-z0-9]+", pane.title.lower().replace("λ", "lambda")))
        if (path := self._picker.target("Export", f"{name}.{suffix}")) is None:
            return False
        draw = FORMATS.get(path.suffix[1:].lower(), FORMATS[suffix])

        def finish() -> None:
            with _reporting(pane.session):
                with pane.page(size) as page:
                    drawn = draw(page)
                self._save(pane.session, path, partial(_write_figure, drawn))

        when_sharp(pane, size, finish)
        return True

    def fill(self, menu: QMenu, pane: Pane, whole: bool = False) -> None:
        """The pane's figure and its own tables. The `whole` menu goes on with all others."""
        if not pane.export_button.isHidden():
            menu.addAction(f"&Copy “{pane.title}” as a Figure", lambda: self.copy(pane))
            menu.addAction(f"“{pane.title}” as &PNG, SVG or PDF…", lambda: self.ask(pane))
        for group in (
            pane.exports,
            [kind for kind in DATA_EXPORTS if whole and kind not in pane.exports],
        ):
            menu.addSeparator()
            for kind in group:
                menu.addAction(_ALL_EXPORTS[kind][0], lambda k=kind: self.data(pane.session, k))  # type: ignore[misc]

    def offer(self, pane: Pane) -> None:
        menu = QMenu(pane)
        self.fill(menu, pane)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(pane.export_button.mapToGlobal(pane.export_button.rect().bottomLeft()))

    def _save(self, session: Session, path: Path, write: Write) -> None:
        problem = session.data.problem

        def save(job: Job) -> None:
            check_target(path, problem.dataset if problem else None)
            write(path, job.report)

        session.exporting.queue(
            save, lambda _: session.told.emit(f"Saved {path.name}"), f"Saving {path.name}"
        )
