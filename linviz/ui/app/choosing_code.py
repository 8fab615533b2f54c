"""The dialogs of My code. Choosing a file here is the only way in which code comes to run."""

from linviz.learn.base.errors import LinvizError
from linviz.review.starter import write_starter
from linviz.state.session import Session
from linviz.ui.app.dialogs import FilePicker


def choose_for_review(picker: FilePicker, session: Session, kind: str) -> None:
    code = session.my_code
    if kind == "python":
        if python := picker.file("Choose the Python program that you use for the assignment"):
            code.choose_python(str(python))
    elif kind == "starter":
        if path := picker.target("Write a starter file", "my_classifiers.py"):
            try:
                write_starter(path)
                code.choose(path)
                session.told.emit(f"Wrote {path}. Open it in your editor")
            except LinvizError as error:
                session.failed.emit(error)
    elif path := picker.file("Choose a file to run and review", "Python (*.py)"):
        code.choose(path)
