"""The controls that only change how a pane shows its content. A scene keeps their values."""

from typing import Any, Protocol, TypeVar, runtime_checkable

from PySide6.QtWidgets import QCheckBox, QWidget

W = TypeVar("W", bound=QWidget)
_KEY = "keptAs"


@runtime_checkable
class Keepable(Protocol):
    def kept_value(self) -> Any: ...

    def use_kept(self, value: object) -> None:
        """As if the user had set it. The value comes from a file, so ignore one that is unfit."""


def kept(key: str, widget: W) -> W:
    """The key is stored in users' files, so it must never change."""
    assert isinstance(widget, Keepable | QCheckBox)
    widget.setProperty(_KEY, key)
    return widget


def _controls(root: QWidget) -> dict[str, QWidget]:
    marked = (widget for widget in root.findChildren(QWidget) if widget.property(_KEY))
    return {widget.property(_KEY): widget for widget in marked if widget.isVisibleTo(root)}


def kept_values(root: QWidget) -> dict[str, Any]:
    return {
        key: widget.isChecked() if isinstance(widget, QCheckBox) else widget.kept_value()
        for key, widget in _controls(root).items()
        if isinstance(widget, Keepable | QCheckBox)
    }


def use_kept_values(root: QWidget, values: dict[str, Any]) -> None:
    for key, widget in _controls(root).items():
        if key not in values:
            continue
        if isinstance(widget, Keepable):
            widget.use_kept(values[key])
        elif isinstance(widget, QCheckBox) and values[key] is (not widget.isChecked()):
            widget.click()
