"""The main window: the user's workbench, or the tour's, under one menu bar."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from linviz.files.experiments.drafts import Drafts
from linviz.files.library import Location
from linviz.files.preferences import Preferences
from linviz.files.remote.catalogue import REMOTES
from linviz.state.documents import Documents
from linviz.state.session import Session
from linviz.ui.app.dialogs import FilePicker
from linviz.ui.app.exporting import Exporter
from linviz.ui.app.menus import build_menus
from linviz.ui.app.notices import Offer
from linviz.ui.app.opening import Opener
from linviz.ui.app.tour import TourBench
from linviz.ui.app.workbench import Workbench
from linviz.ui.widgets import theme
from linviz.ui.widgets.overrides import guarded


@guarded
class Window(QMainWindow):
    def __init__(self, preferences: Preferences, drafts: Drafts, place: str | None = None) -> None:
        """It opens `place` or, without one, goes on where the last start left off."""
        super().__init__()
        self._preferences = preferences
        self.session = Session(self)
        self.documents = Documents(self.session, preferences, drafts)
        # The data is read while the widgets are built, and the style sheet comes after them.
        self.documents.open(place) if place else self.documents.resume()
        self.scheme = preferences.get("theme", "system")
        self.text_size = theme.text_size_near(preferences.get("text_size", 1.0))
        theme.choose(self.scheme, self.text_size)
        self.own = Workbench(self.session, preferences.get("panes", {}))
        self.tour: TourBench | None = None
        self.picker = FilePicker(self, preferences)
        self.exporter = Exporter(self.picker)
        self.opener = Opener(self, self.session, self.documents, self.picker, self.own.notices)
        self._benches = QStackedWidget()
        self._benches.addWidget(self.own)
        self.setCentralWidget(self._benches)
        self.setWindowIcon(theme.icon("linviz"))
        self.setAcceptDrops(True)
        self.setMinimumSize(800, 520)
        build_menus(self)
        self.own.export_wanted.connect(self.exporter.offer)
        self.own.toolbar.data_wanted.connect(self.opener.pick)
        self.documents.changed.connect(self._show_title)
        self.documents.opened.connect(self.end_tour)
        self.session.failed.connect(self.end_tour)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._show_title()
        self._welcome()
        self._restyle()
        stored = preferences.get("geometry", "").encode(errors="replace")
        if not self.restoreGeometry(QByteArray.fromBase64(stored)):
            self._size_as_designed()
        self.own.browser.grid.setFocus()

    @property
    def bench(self) -> Workbench:
        """The one in view."""
        return self.tour or self.own

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        self._restyle()

    def set_text_size(self, size: float) -> None:
        self.text_size = theme.text_size_near(size)
        self._restyle()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def reset_layout(self) -> None:
        self.bench.reset_layout()
        if not (self.isMaximized() or self.isFullScreen()):
            self._size_as_designed()

    def start_tour(self) -> None:
        if self.tour is None:
            self._welcomed()
            self.session.training.pause()
            self.tour = TourBench(self.end_tour)
            self.tour.export_wanted.connect(self.exporter.offer)
            self._benches.setCurrentIndex(self._benches.addWidget(self.tour))
            self.tour.next.setFocus()

    def end_tour(self) -> None:
        if tour := self.tour:
            self.tour = None
            tour.session.close()
            self._benches.removeWidget(tour)
            tour.deleteLater()
            self.own.browser.grid.setFocus()

    def _restyle(self) -> None:
        theme.apply(self.scheme, self.text_size)

    def _size_as_designed(self) -> None:
        room = self.screen().availableGeometry()
        self.resize(room.size() * 0.9)
        if room.height() < 900:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _show_title(self) -> None:
        documents, card = self.documents, self.session.data.card
        name = documents.path.name if documents.path else card.name if card else ""
        edited = " (edited)" if documents.path and documents.modified else ""
        self.setWindowTitle(
            f"{name.replace('[*]', '[*][*]')}{edited} — linviz" if name else "linviz"
        )

    def _welcome(self) -> None:
        if self._preferences.get("welcomed", False):
            return
        offers: list[Offer] = [
            ("Take the tour", "Ten short steps. It is also under Help.", self.start_tour)
        ]
        words = "New here? The tour follows the lecture in ten short steps."
        if Location("cifar10").needs_download:
            title = f"Get CIFAR-10 ({REMOTES['cifar10'].megabytes})"
            offers.append((title, "Download the lecture's colour photos, once.", self._get_cifar))
            words += " The lecture's own images are CIFAR-10."
        self.own.notices.post("welcome", words, offers).dismiss.clicked.connect(self._welcomed)

    def _welcomed(self) -> None:
        self._preferences.set(welcomed=True)
        self.own.notices.drop("welcome")

    def _get_cifar(self) -> None:
        self._welcomed()
        self.opener.pick("cifar10")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.bench.restore()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.take(event.mimeData(), self.bench.session)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end_tour()
        self.documents.close()
        self._preferences.set(
            geometry=bytes(self.saveGeometry().toBase64().data()).decode(),
            panes=self.own.shares(),
            theme=self.scheme,
            text_size=self.text_size,
        )
        super().closeEvent(event)
