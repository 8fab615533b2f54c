"""The menu bar, with the platform's shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from linviz.ui.app import dialogs
from linviz.ui.app.exporting import DATA_EXPORTS
from linviz.ui.app.toolbar import WORKSPACES
from linviz.ui.widgets import theme

if TYPE_CHECKING:
    from linviz.ui.app.window import Window

_Key = QKeySequence.StandardKey


def _add(menu: QMenu, title: str, act: Callable[[], object], *keys: str | _Key) -> QAction:
    action = menu.addAction(title)
    action.triggered.connect(lambda: act())
    bound = [[QKeySequence(k)] if isinstance(k, str) else QKeySequence.keyBindings(k) for k in keys]
    unique = {each.toString(): each for some in bound for each in some}  # Twice would be ambiguous.
    action.setShortcuts(list(unique.values()))
    return action


def _filled_on_opening(menu: QMenu, fill: Callable[[QMenu], object]) -> None:
    menu.aboutToShow.connect(lambda: menu.clear())
    menu.aboutToShow.connect(lambda: fill(menu))


def _file_menu(menu: QMenu, window: "Window") -> None:
    opener, documents = window.opener, window.documents

    def recent(sub: QMenu) -> None:
        for place in documents.recent:
            _add(sub, place.replace("&", "&&"), partial(opener.open, place))
        if sub.isEmpty():
            sub.addAction("Nothing yet").setEnabled(False)

    def exports(sub: QMenu) -> None:
        if pane := window.bench.focused_pane():
            window.exporter.fill(sub, pane, tuple(DATA_EXPORTS))

    _add(menu, "&Open File…", opener.open_file, _Key.Open)
    _add(menu, "Open &Folder…", opener.open_folder, "Ctrl+Shift+O")
    _filled_on_opening(menu.addMenu("Open &Recent"), recent)
    _add(menu, "&Image Size…", opener.choose_size)
    locate = _add(menu, "&Locate Data…", opener.locate)
    menu.addSeparator()
    _add(menu, "Use a &Picture as the Query…", opener.open_picture)
    _add(menu, "Load &Weights…", opener.open_weights)
    menu.addSeparator()
    _add(menu, "&Save Experiment", opener.save, _Key.Save)
    _add(menu, "Save Experiment &As…", opener.save_as, _Key.SaveAs, "Ctrl+Shift+S")
    revert = _add(menu, "Re&vert to Saved", documents.revert)
    _filled_on_opening(menu.addMenu("&Export"), exports)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, _Key.Quit, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
    menu.aboutToShow.connect(lambda: locate.setEnabled(bool(documents.missing)))
    menu.aboutToShow.connect(lambda: revert.setEnabled(bool(documents.path and documents.modified)))


def _edit_menu(menu: QMenu, window: "Window") -> None:
    def copy() -> None:
        if pane := window.bench.focused_pane():
            window.exporter.copy(pane)

    def paste() -> None:
        if content := QApplication.clipboard().mimeData():
            window.opener.take(content, window.bench.session)

    _add(menu, "&Copy Pane as a Picture", copy, _Key.Copy)
    _add(menu, "&Paste a Picture as the Query", paste, _Key.Paste)
    menu.addSeparator()
    _add(menu, "&Back", lambda: window.bench.session.query.go(-1), _Key.Back)
    _add(menu, "&Forward", lambda: window.bench.session.query.go(1), _Key.Forward)


def _view_menu(menu: QMenu, window: "Window") -> None:
    for number, (name, (title, _)) in enumerate(WORKSPACES.items(), 1):
        _add(menu, title, lambda n=name: window.bench.show_workspace(n), f"Ctrl+{number}")  # type: ignore[misc]
    menu.addSeparator()
    _add(menu, "&Next Pane", lambda: window.bench.focus_next_pane(), "F6")
    _add(
        menu,
        "&Enlarge Pane",
        lambda: window.bench.toggle_enlarged(window.bench.focused_pane()),
        "Ctrl+E",
    )
    _add(menu, "&Full Screen", window.toggle_full_screen, _Key.FullScreen, "F11")
    _add(menu, "&Reset Layout", window.reset_layout)
    menu.addSeparator()
    _add(
        menu,
        "&Larger Text",
        lambda: window.set_text_size(window.text_size + 0.1),
        _Key.ZoomIn,
        "Ctrl+=",
    )
    _add(menu, "&Smaller Text", lambda: window.set_text_size(window.text_size - 0.1), _Key.ZoomOut)
    _add(menu, "N&ormal Text", lambda: window.set_text_size(1.0), "Ctrl+0")
    themes, exclusive = menu.addMenu("&Theme"), QActionGroup(menu)
    for scheme, title in theme.SCHEMES.items():
        action = exclusive.addAction(_add(themes, title, partial(window.set_scheme, scheme)))
        action.setCheckable(True)
        action.setChecked(scheme == window.scheme)


def build_menus(window: "Window") -> None:
    bar = window.menuBar()
    _file_menu(bar.addMenu("&File"), window)
    _edit_menu(bar.addMenu("&Edit"), window)
    _view_menu(bar.addMenu("&View"), window)
    menu = bar.addMenu("&Train")
    _add(menu, "&Train or Pause", lambda: window.bench.toolbar.train.click(), "Ctrl+T")
    _add(menu, "&Step", lambda: window.bench.toolbar.step.click(), "Ctrl+.")
    _add(menu, "&Reset", lambda: window.bench.toolbar.reset.click(), "Ctrl+R")
    menu = bar.addMenu("&Help")
    _add(menu, "&Guided Tour", window.start_tour, "F1")
    about = _add(menu, "&About linviz", lambda: dialogs.about(window))
    about.setMenuRole(QAction.MenuRole.AboutRole)
