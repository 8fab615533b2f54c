"""The manual under Help."""

import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from linviz.ui.app.manual import Manual, show_manual
from linviz.ui.app.manual_pages import docs_folder, sections_of, users_pages
from linviz.ui.widgets import theme
from tests.ui.user import LEFT, Key


@pytest.fixture
def manual(qtbot, tmp_path, monkeypatch):
    """Shows three pages of its own."""
    filler = "Filler.\n\n" * 80
    (docs := tmp_path / "docs").mkdir()
    (docs / "using.md").write_text(
        "# Start\n\n[inner](new.md#2d-λ) [web](https://example.org/a)", "utf-8"
    )
    (docs / "new.md").write_text(
        f"# New\n\nA zebra.\n\n{filler}## 2D: λ\n\nZebra!\n\n{filler}", "utf-8"
    )
    (docs / "architecture.md").write_text("# For developers")
    monkeypatch.setattr("linviz.ui.app.manual_pages.resource", lambda: tmp_path / "resources")
    theme.apply("light", 1.0)
    qtbot.addWidget(window := QWidget())
    yield show_manual(window)


def click_on(view, words):
    cursor = view.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.cursorRect(cursor).center())


def test_links_lead_to_their_heading_or_to_the_browser_and_back_returns(manual, monkeypatch):
    view, opened = manual.view, []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda link: opened.append(link.toString()))
    assert [section.title for section, _ in manual.entries] == ["Start", "New", "2D: λ"]
    click_on(view, "inner")
    assert view.cursorForPosition(QPoint(20, 12)).block().text() == "2D: λ"
    assert manual.contents.currentItem().text(0) == "2D: λ"
    QTest.mouseClick(manual.back, LEFT)
    assert (view.page.name, manual.back.isEnabled(), opened) == ("using.md", False, [])
    click_on(view, "web")
    assert (view.page.name, opened) == ("using.md", ["https://example.org/a"])


def test_search_narrows_the_contents_and_enter_visits_each_place(manual):
    QTest.keyClicks(manual.search, "ZEBRA")
    assert [s.title for s, item in manual.entries if not item.isHidden()] == ["New", "2D: λ"]
    for line in ("A zebra.", "Zebra!", "A zebra."):
        QTest.keyClick(manual.search, Key.Key_Return)
        assert manual.view.textCursor().block().text() == line
        assert manual.view.viewport().rect().contains(manual.view.cursorRect().center())
    QTest.keyClicks(manual.search, "s")
    assert manual.found.text() == "Not in the manual"


def test_every_link_between_pages_has_its_target():
    anchors = {
        p.name: {"", *(s.anchor for s in sections_of(p))} for p in docs_folder().glob("*.md")
    }
    for page in users_pages():
        for name, anchor in re.findall(r"\]\(([\w-]+\.md)?(?:#(.*?))?\)", page.read_text("utf-8")):
            assert anchor in anchors[name or page.name], (page.name, name, anchor)


def test_help_opens_the_real_pages_and_they_fit(user):
    user.menu("Help", "Manual")
    manual = user.window.findChild(Manual)
    manual.resize(1000, 600)
    view, last = manual.view, sections_of(docs_folder() / "data.md")[-1]
    for page, position in ((users_pages()[0], 0), (last.page, last.start)):
        view.go_to(page, position)
        user.qtbot.wait(60)
        assert view.horizontalScrollBar().maximum() == 0
        assert view.viewport().rect().contains(view.cursorRect())
    assert view.textCursor().block().text() == last.title
