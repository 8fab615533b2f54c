"""Shows what linviz takes a data set to be, and lets the user change any part of that."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QDialog, QFrame, QGridLayout, QWidget

from linviz.files.library import Location
from linviz.learn.data.dataset import PARTS, Dataset
from linviz.learn.data.reading import Folder, LabelSource
from linviz.state.documents.documents import Documents
from linviz.state.documents.preview import Overview, ReadingPreview
from linviz.state.session import Session
from linviz.ui.app.dialogs import Details, FilePicker
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Caption, Choice, button, label, set_role
from linviz.ui.widgets.layouts import column, group, row, scrolling
from linviz.ui.widgets.overrides import guarded
from linviz.ui.widgets.template_rows import TemplateRows
from linviz.ui.workspaces.common.job_bar import JobBar
from linviz.ui.workspaces.common.wording import count_of

_OTHER_TABLE = "Another table of labels…"


def show_left_out(parent: QWidget, dataset: Dataset) -> Details:
    words = f"Left out of {dataset.name}: {count_of(len(dataset.skipped), 'item')}."
    listing = "\n".join(f"{item.path}: {item.reason}" for item in dataset.skipped)
    return Details(parent, "Left out", words, listing)


class _ClassRows(TemplateRows):
    """A row of pictures for each class. A small class leaves the end of its row empty."""

    def arrange(self, room: QSize) -> None:
        super().arrange(room)
        self.frozen.setY(0)
        side = max(theme.px(48), (room.width() - self.frozen.x()) // self.columns)
        self.first = QRectF(self.frozen.x(), 0, side, side)

    def paint_cell(self, painter: QPainter, index: int, area: QRectF) -> None:
        line, place = divmod(index, self.columns)
        if place < len(self.pictures[line]):
            super().paint_cell(painter, index, area)


def _heading(name: str, counts: Sequence[int], has_parts: bool) -> str:
    name = " ".join(name.split())
    if not has_parts:
        return f"{name}\n{count_of(counts[0], 'picture')}"
    held_out = ", ".join(
        f"{n:,} {part}" for part, n in zip(("val", "test"), counts[1:], strict=True) if n
    )
    return f"{name}\n{counts[0]:,} {PARTS[0]}\n{held_out}"


@guarded
class ReadingDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        documents: Documents,
        picker: FilePicker,
        location: Location,
        dataset: Dataset | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the images are read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._documents, self._picker = documents, picker
        preview = self.preview = ReadingPreview(self, session.data, location, dataset)
        self.title, self.sentence = label(role="title", wrap=True), label(wrap=True)
        self.doubts = label(wrap=True)
        self._alarm = set_role(QFrame(), "alarm")
        self._alarm.setLayout(inside := column(self.doubts))
        inside.setContentsMargins(11, 6, 11, 6)
        tip = "A level of folders, the files' names, or a column of a table."
        self.source = Choice("Classes come from", tip, self._choose_source, 250)
        self.roles: dict[str, Choice] = {}
        self._folders = scrolling(group(column()))
        self._folders_title = label("Folders", "muted")
        self.classes = _ClassRows("Classes", "A few training pictures of each class.")
        self.left_out = button("Left out", "List each item with its reason.", self._explain)
        tip = "Drop your choices, and go back to what linviz works out by itself."
        self.reset = button("Start over", tip, preview.start_over)
        self.cancel = button("Cancel", "Leave everything as it was.", self.reject)
        self.use = button("Use this reading", "Open the images like this.", self._use, "primary")
        for each in (self.left_out, self.reset, self.cancel):
            each.setAutoDefault(False)
        self.use.setDefault(True)
        choices = label("Classes come from", "muted"), self.source, self._folders_title
        self._choices = group(column(*choices, (self._folders, 1), gap=4))
        self._choices.setFixedWidth(theme.px(320))
        card = set_role(QFrame(), "card")
        card.setLayout(body := row(self._choices, (self.classes, 1), gap=16))
        body.setContentsMargins(11, 9, 9, 9)
        layout = column(
            self.title,
            self.sentence,
            self._alarm,
            (card, 1),
            JobBar(preview.job),
            row(self.left_out, self.reset, None, self.cancel, self.use),
            gap=8,
        )
        layout.setContentsMargins(16, 14, 16, 12)
        self.setLayout(layout)
        self.resize(min(theme.px(940), parent.width()), min(theme.px(560), parent.height()))
        for signal in (preview.changed, preview.job.changed):
            signal.connect(self._refresh)
        self._drawn: Overview | None = None
        self._refresh()
        self.open()

    def done(self, result: int) -> None:
        self.preview.close()
        super().done(result)

    def _refresh(self) -> None:
        preview, overview = self.preview, self.preview.overview
        self.use.setEnabled(preview.accepted is not None)
        self.reset.setVisible(
            bool(preview.reading.roles or preview.reading.source != LabelSource())
        )
        self.left_out.setVisible(bool(overview and overview.dataset.skipped))
        doubts = [doubt.text for doubt in overview.dataset.reading.doubts] if overview else []
        problems = [preview.error] if preview.error else doubts
        self.doubts.setText("\n".join(f"⚠ {problem}" for problem in problems))
        self._alarm.setVisible(bool(problems))
        if overview is None:
            self.classes.show_cells(0, "" if preview.error else "Reading the images…")
        elif overview is not self._drawn or preview.error:
            self._drawn = overview
            self._show(overview)

    def _show(self, overview: Overview) -> None:
        dataset, report = overview.dataset, overview.dataset.reading
        classes = f"{len(dataset.classes):,} class{'es' * (len(dataset.classes) != 1)}"
        self.title.setText(f"{dataset.name}: {count_of(len(dataset), 'image')} in {classes}")
        self.sentence.setText(report.sentence)
        self.left_out.setText(f"{len(dataset.skipped):,} left out…")
        sources: dict[LabelSource | None, str] = {source: title for title, source in report.sources}
        if dataset.file_names:
            sources[None] = _OTHER_TABLE
        self.source.offer(sources, report.source)
        self._choices.setVisible(len(sources) > 1 or bool(report.folders))
        self._show_folders(report.folders)
        has_parts = bool(overview.counts[:, 1:].any())
        headings = [
            _heading(name, counts, has_parts)
            for name, counts in zip(dataset.classes, overview.counts.tolist(), strict=True)
        ]
        self.classes.show_rows(headings, [""] * 8, overview.samples, "")

    def _show_folders(self, folders: Sequence[Folder]) -> None:
        if [folder.path for folder in folders] != list(self.roles):
            grid, self.roles = QGridLayout(), {}
            grid.setContentsMargins(0, 0, 4, 0)
            grid.setColumnStretch(0, 1)
            for line, folder in enumerate(folders):
                name = Caption()
                name.say(f"{folder.path} ({folder.pictures:,})", "text")
                choose = partial(self.preview.choose_role, folder.path)
                tip = "Whether this folder's pictures are used, and in which split."
                self.roles[folder.path] = Choice(f"Role of {folder.path}", tip, choose, 110)
                grid.addWidget(name, line, 0)
                grid.addWidget(self.roles[folder.path], line, 1)
            self._folders.setWidget(group(column(grid, None)))
        for folder in folders:
            titles = {role: role.capitalize() for role in folder.roles}
            self.roles[folder.path].offer(titles, folder.role)
        self._folders_title.setVisible(bool(folders))

    def _choose_source(self, source: LabelSource | None) -> None:
        if source is None:
            kinds = "Tables (*.csv *.tsv *.txt *.json *.jsonl)"
            table = self._picker.file("Choose the table of labels", kinds)
            source = LabelSource(str(table)) if table else self.preview.reading.source
        self.preview.choose_source(source)

    def _explain(self) -> None:
        if self.preview.overview:
            show_left_out(self, self.preview.overview.dataset)

    def _use(self) -> None:
        if reading := self.preview.accepted:
            self._documents.open_data(self.preview.location, reading)
            self.accept()
