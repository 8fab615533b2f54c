"""Undo and Redo for edits to the runs and the scenes."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from linviz.state.run_edits import Reversible
from linviz.state.session import Session
from linviz.ui.widgets.overrides import guarded

_DEPTH = 30
"""Each deleted run stays in memory for as long as it can be brought back."""


@guarded
class _Command(QUndoCommand):
    def __init__(self, edit: Reversible) -> None:
        super().__init__(edit.title)
        self._edit, self._undone = edit, False

    def undo(self) -> None:
        self._undone = True
        self._edit.undo()

    def redo(self) -> None:
        if self._undone:  # Qt also calls this on `push`, when the edit has been made already.
            self._edit.redo()


def undo_stack(parent: QObject, session: Session) -> QUndoStack:
    stack = QUndoStack(parent)
    stack.setUndoLimit(_DEPTH)
    for editor in (session.run_edits, session.scenes):
        editor.made.connect(lambda edit: stack.push(_Command(edit)))
    session.data.closed.connect(stack.clear)
    return stack
