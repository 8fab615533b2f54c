"""The manual's Markdown pages: which there are, their sections, and how they are typeset."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)

from linviz.files.places import resource
from linviz.ui.widgets import theme

_FIRST_PAGE = "using.md"
_FOR_DEVELOPERS = "architecture.md", "packaging.md"
"""Left out of the contents. Links to them still work."""
_HEADING_SIZES = {1: 24, 2: 18}
_Property = QTextFormat.Property


@dataclass(frozen=True)
class Section:
    """A heading, and the text up to the next one."""

    page: Path
    level: int
    title: str
    anchor: str
    start: int
    text: str


def docs_folder() -> Path:
    """It lies beside `resources`, in a checkout as in a wheel or the frozen app."""
    return resource().parent / "docs"


def users_pages() -> list[Path]:
    pages = (page for page in docs_folder().glob("*.md") if page.name not in _FOR_DEVELOPERS)
    return sorted(pages, key=lambda page: (page.name != _FIRST_PAGE, page.name))


def read_page(page: Path) -> QTextDocument:
    document = QTextDocument(undoRedoEnabled=False)
    document.setMarkdown(page.read_text(encoding="utf-8"))
    for table in _tables(document):
        _mend_first_cell(table)
    return document


def _tables(document: QTextDocument) -> list[QTextTable]:
    return [frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)]


def _mend_first_cell(table: QTextTable) -> None:
    """After a block of code, Qt starts a table with an empty line and a plain heading."""
    cell = table.cellAt(0, 0)
    cursor, end, bold = cell.firstCursorPosition(), cell.lastCursorPosition(), QTextCharFormat()
    if cursor.block() != end.block():
        cursor.deleteChar()
        cursor.setBlockFormat(QTextBlockFormat())
        cursor.setPosition(end.position(), QTextCursor.MoveMode.KeepAnchor)
        bold.setFontWeight(QFont.Weight.Bold)
        cursor.mergeCharFormat(bold)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def sections_of(page: Path) -> list[Section]:
    """The anchors are GitHub's, so that one link works there and here."""
    document, sections, used = read_page(page), [], Counter[str]()
    parts: list[list[QTextBlock]] = []
    for block in _blocks(document):
        if block.blockFormat().headingLevel() or not parts:
            parts.append([])
        parts[-1].append(block)
    for part in parts:
        title, level = part[0].text(), part[0].blockFormat().headingLevel()
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{used[slug]}" if used[slug] else slug
        used[slug] += 1
        text = "\n".join(block.text() for block in part)
        sections.append(Section(page, level, title, anchor, part[0].position(), text))
    return sections


def typeset(page: Path, width: int, pixel_ratio: float) -> QTextDocument:
    """The page in the theme's colours and text size, with pictures no wider than `width`."""
    document = read_page(page)
    document.setDefaultFont(theme.font(14))
    document.setDocumentMargin(theme.px(16))
    document.setIndentWidth(theme.px(22))
    width -= 2 * theme.px(16)
    for block in _blocks(document):
        _space_out(block)
        for piece in block.textFormats():
            cursor = QTextCursor(document)
            cursor.setPosition(block.position() + piece.start)
            cursor.setPosition(cursor.position() + piece.length, QTextCursor.MoveMode.KeepAnchor)
            if piece.format.isImageFormat():
                _fit_picture(cursor, page, width, pixel_ratio)
            else:
                cursor.setCharFormat(_styled(piece.format, block.blockFormat()))
    for table in _tables(document):
        _rule(table)
    return document


def _is_code(layout: QTextBlockFormat) -> bool:
    return layout.hasProperty(_Property.BlockCodeLanguage)


def _space_out(block: QTextBlock) -> None:
    cursor, layout = QTextCursor(block), block.blockFormat()
    if _is_code(layout):
        layout.setBackground(theme.colour("well"))
        layout.setNonBreakableLines(False)
    elif not cursor.currentTable():
        is_later_heading = layout.headingLevel() and block.position()
        layout.setTopMargin(theme.px(20 if is_later_heading else 3 if block.textList() else 9))
        layout.setBottomMargin(theme.px(3 if block.textList() else 9))
        layout.setLineHeight(theme.px(3), QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(layout)


def _styled(style: QTextCharFormat, layout: QTextBlockFormat) -> QTextCharFormat:
    level, is_code = layout.headingLevel(), style.fontFixedPitch() or _is_code(layout)
    for size in (_Property.FontSizeAdjustment, _Property.FontPointSize):
        style.clearProperty(size)
    size_in_pixels = _HEADING_SIZES.get(level, 15) if level else 13 if is_code else 14
    style.setProperty(_Property.FontPixelSize, theme.px(size_in_pixels))
    if is_code:
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        style.setFontFamilies(fixed.families())
    if style.isAnchor():
        style.setForeground(theme.colour("accent"))
        style.setFontUnderline(True)
    return style


def _fit_picture(cursor: QTextCursor, page: Path, width: int, pixel_ratio: float) -> None:
    """Scales it in advance, since Qt would do so without smoothing."""
    style = cursor.charFormat().toImageFormat()
    picture = QImage(page.parent / style.name())
    if picture.isNull():  # Animations are too large to be packaged.
        cursor.insertText(" ", QTextCharFormat())
        return
    width = max(1, min(width, picture.width()))
    smooth = Qt.TransformationMode.SmoothTransformation
    picture = picture.scaledToWidth(round(width * pixel_ratio), smooth)
    picture.setDevicePixelRatio(pixel_ratio)
    kind = QTextDocument.ResourceType.ImageResource
    cursor.document().addResource(kind, QUrl(style.name()), picture)
    style.setWidth(width)
    cursor.setCharFormat(style)


def _rule(table: QTextTable) -> None:
    layout = table.format()
    layout.setBorder(1)
    layout.setBorderCollapse(True)
    layout.setBorderBrush(theme.colour("line"))
    layout.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    layout.setTopMargin(theme.px(8))
    layout.setCellSpacing(0)
    layout.setCellPadding(theme.px(5))
    table.setFormat(layout)
    for column in range(table.columns()):
        heading = table.cellAt(0, column)
        style = heading.format()
        style.setBackground(theme.colour("well"))
        heading.setFormat(style)
