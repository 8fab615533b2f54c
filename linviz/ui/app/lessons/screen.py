"""Reading from a workbench which panes show and how, and arranging it so again."""

from PySide6.QtCore import QCoreApplication, QEvent

from linviz.files.experiments.scene import Screen
from linviz.ui.app.toolbar import WORKSPACES
from linviz.ui.app.workbench import Workbench
from linviz.ui.widgets.kept import kept_values, use_kept_values
from linviz.ui.widgets.layouts import Splitter
from linviz.ui.widgets.pages import Pages


def _pages(bench: Workbench) -> Pages | None:
    return next((pages for pages in bench.findChildren(Pages) if pages.isVisibleTo(bench)), None)


def _splitters(bench: Workbench) -> dict[str, Splitter]:
    return {own.objectName(): own for own in bench.findChildren(Splitter) if own.isVisibleTo(bench)}


def read_screen(bench: Workbench) -> Screen:
    pages = _pages(bench)
    return Screen(
        bench.workspace,
        pages.page if pages else "",
        bench.enlarged.title if bench.enlarged else "",
        {name: tuple(splitter.shares) for name, splitter in _splitters(bench).items()},
        kept_values(bench),
    )


def arrange(bench: Workbench, screen: Screen) -> None:
    """What this linviz does not know is passed over."""
    bench.show_workspace(screen.workspace if screen.workspace in WORKSPACES else "explore")
    if (pages := _pages(bench)) and screen.page in pages.tabs.buttons:
        pages.show_page(screen.page)
    bench.use_shares({name: list(shares) for name, shares in screen.shares.items()})
    bench.toggle_enlarged(next((p for p in bench.panes() if p.title == screen.enlarged), None))
    # A pane offers its choices when it refreshes, and one choice may bring up another control.
    for _ in range(2):
        for pane in bench.panes():
            pane.settle()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        use_kept_values(bench, screen.controls)
