"""Random use of whatever is on screen: controls, menus and dialogs."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from tests.ui.user import LEFT, RIGHT, Key, submenu

CHILDREN_ONLY = Qt.FindChildOption.FindDirectChildrenOnly
_KEYS = [
    getattr(Key, f"Key_{name}")
    for name in "Left Right Up Down Home End PageUp PageDown Space Return Delete Escape".split()  # noqa: SIM905
]
_TYPED = ["", "0", "1", "3", "12", "40", "0.01", "1e9", "-1", "x", "<b>loss"]
_PLAIN, _NO_BUTTON = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.NoButton


def controls_in(widget):
    """Those that are in view and enabled, and that Tab can reach."""
    for child in widget.findChildren(QWidget, options=CHILDREN_ONLY):
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            takes_tab = child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
            if takes_tab and not isinstance(child, QScrollArea):
                yield child
            else:
                yield from controls_in(child)


def commands_in(menu):
    """Those that can be given now, with those of its submenus."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for action in menu.actions():
        if inner := submenu(menu, action):
            yield from commands_in(inner)
        elif action.isEnabled() and action.isVisible() and not action.isSeparator():
            yield action


def work(widget, user, random):
    pick = random.choice
    if isinstance(widget, QComboBox):
        if widget.count():
            widget.activated.emit(random.randrange(widget.count()))
    elif isinstance(widget, QLineEdit | QPlainTextEdit):
        widget.selectAll()
        QTest.keyClicks(widget, f" {pick(_TYPED)}")
        QTest.keyClick(widget, Key.Key_Return)
    elif isinstance(widget, QAbstractButton):
        widget.click()
    elif random.random() < 0.3:
        QTest.keyClick(widget, pick(_KEYS))
    else:
        _use_the_mouse(widget, user, random)


def _use_the_mouse(widget, user, random):
    surface = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    here, there = (
        QPoint(int(random.random() * surface.width()), int(random.random() * surface.height()))
        for _ in range(2)
    )
    on_screen = surface.mapToGlobal(here)
    user.hover(widget, here)
    match random.choices(["click", "drag", "double", "right", "wheel"], [9, 3, 2, 2, 2])[0]:
        case "click":
            QTest.mouseClick(surface, LEFT, _PLAIN, here)
        case "drag":
            QTest.mousePress(surface, LEFT, _PLAIN, here)
            user.hover(widget, there, LEFT)
            QTest.mouseRelease(surface, LEFT, _PLAIN, there)
        case "double":
            QTest.mouseClick(surface, LEFT, _PLAIN, here)
            QTest.mouseDClick(surface, LEFT, _PLAIN, here)
            QTest.mouseRelease(surface, LEFT, _PLAIN, here)
        case "right":
            QTest.mouseClick(surface, RIGHT, _PLAIN, here)
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, here, on_screen)
            QApplication.sendEvent(surface, event)
        case "wheel":
            places, turn = (QPointF(here), QPointF(on_screen)), random.choice([-240, 120])
            how = _NO_BUTTON, _PLAIN, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(surface, QWheelEvent(*places, QPoint(), QPoint(0, turn), *how))


def answer_popups(random):
    while popup := QApplication.activePopupWidget():
        commands = list(commands_in(popup))
        popup.close()
        if commands and random.random() < 0.3:
            random.choice(commands).trigger()
