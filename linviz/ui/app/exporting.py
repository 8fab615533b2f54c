"""Saving pictures and numbers for use elsewhere."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer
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
from linviz.ui.workspaces.common.pane import Pane

Write = Callable[[Path, Report], None]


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


DATA_EXPORTS: dict[str, tuple[str, str, Callable[[Session], Write]]] = {
    "animation": ("Templates Forming as &GIF…", "templates.gif", _animation),
    "weights": ("&Weights as npz…", "weights.npz", _weights),
    "curves": ("C&urves as CSV…", "curves.csv", _curves),
    "neighbours": ("&Neighbours as CSV…", "neighbours.csv", _neighbours),
    "predictions": ("P&redictions for the Split in View as CSV…", "predictions.csv", _predictions),
    "duplicates": ("&Duplicates as CSV…", "duplicates.csv", _duplicates),
    "doubts": ("Doubtful &Labels as CSV…", "doubtful-labels.csv", _doubts),
}


class Exporter:
    def __init__(self, picker: FilePicker) -> None:
        self._picker = picker

    def data(self, session: Session, kind: str) -> None:
        _, name, prepare = DATA_EXPORTS[kind]
        try:
            self._save(session, name, prepare(session))
        except LinvizError as error:
            session.failed.emit(error)

    def copy(self, pane: Pane) -> None:
        QApplication.clipboard().setImage(pane.as_image())
        pane.session.told.emit(f"Copied {pane.title} as a picture")

    def picture(self, pane: Pane, suffix: str) -> None:
        if suffix == "svg":
            content = pane.as_svg()
        else:
            buffer = QBuffer()
            pane.as_image().save(buffer, "PNG")  # type: ignore[call-overload]
            content = bytes(buffer.data().data())
        name = "-".join(re.findall("[a-z0-9]+", pane.title.lower()))
        self._save(
            pane.session, f"{name}.{suffix}", lambda path, _: exports.write_bytes(path, content)
        )

    def fill(self, menu: QMenu, pane: Pane, kinds: tuple[str, ...]) -> None:
        menu.addAction(f"&Copy “{pane.title}” as a Picture", lambda: self.copy(pane))
        menu.addAction(f"“{pane.title}” as &PNG…", lambda: self.picture(pane, "png"))
        if pane.is_plot:
            menu.addAction(f"“{pane.title}” as &SVG…", lambda: self.picture(pane, "svg"))
        menu.addSeparator()
        for kind in kinds:
            menu.addAction(DATA_EXPORTS[kind][0], lambda k=kind: self.data(pane.session, k))  # type: ignore[misc]

    def offer(self, pane: Pane) -> None:
        menu = QMenu(pane)
        self.fill(menu, pane, pane.exports)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(pane.export_button.mapToGlobal(pane.export_button.rect().bottomLeft()))

    def _save(self, session: Session, name: str, write: Write) -> None:
        path = self._picker.target("Export", name)
        if path is None:
            return
        problem = session.data.problem

        def save(job: Job) -> None:
            check_target(path, problem.dataset if problem else None)
            write(path, job.report)

        session.exporting.queue(
            save, lambda _: session.told.emit(f"Saved {path.name}"), f"Saving {path.name}"
        )
