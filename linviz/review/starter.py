"""A file of empty functions, for those who have no assignment."""

from pathlib import Path

from linviz.files.places import resource
from linviz.files.safety import writing
from linviz.learn.base.errors import LinvizError


def write_starter(path: Path) -> None:
    if path.exists():
        raise LinvizError(f"{path.name} exists already, and may hold your work. Choose a new name.")
    with writing(path) as file:
        file.write(resource("starter.txt").read_bytes())
