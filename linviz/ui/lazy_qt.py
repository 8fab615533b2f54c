"""Imports pyqtgraph without building the hundreds of Qt classes that nobody uses.

PySide6 builds a class, with its enums, when it is first named. pyqtgraph names them all, to copy
them into modules of its own. Here it is handed modules that copy each name on first use instead.
"""

import importlib
import sys
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets


class _Mirror(ModuleType):
    def __init__(self, source: ModuleType) -> None:
        super().__init__(source.__name__.replace("PySide6", "pyqtgraph.Qt"))
        self._source = source

    def __getattr__(self, name: str) -> object:
        return vars(self).setdefault(name, getattr(self._source, name))


def import_pyqtgraph() -> None:
    originals = {module: dict(vars(module)) for module in (QtCore, QtGui, QtWidgets)}
    for module in originals:
        mirror = _Mirror(module)
        sys.modules.setdefault(mirror.__name__, mirror)
        vars(module)["__dir__"] = list  # So there is nothing to copy.
    try:
        importlib.import_module("pyqtgraph")
    finally:
        for module, names in originals.items():
            del vars(module)["__dir__"]
            vars(module).update(names)
