"""A picture file, and what has been worked out about it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from linviz.files import picture
from linviz.files.readers.listing import FileEntry
from linviz.learn.data.dataset import TRAIN

FolderPath = tuple[str, ...]
NOT_A_CLASS = "its folder does not name a class"


@dataclass(slots=True, eq=False)
class Picture:
    entry: FileEntry
    part: int = TRAIN
    label: str = ""
    """Empty if it has no class."""
    no_label: str = "it is not in a class folder"
    """The reason to give if it ends up with no class."""
    left_out: str = ""
    """Why it is left out even if it has a class."""
    left_out_with: str = ""
    """The folder or the group of files that `left_out` holds for."""

    @property
    def folder(self) -> FolderPath:
        return self.entry.segments[:-1]

    @property
    def stem(self) -> str:
        return self.entry.segments[-1].rsplit(".", 1)[0]

    @property
    def is_used(self) -> bool:
        return bool(self.label) and not self.left_out

    def leave_out(self, group: str, reason: str) -> None:
        if not self.left_out:
            self.left_out_with, self.left_out = group, reason


def is_picture(entry: FileEntry) -> bool:
    return os.path.splitext(entry.name)[1] in picture.SUFFIXES


def by_folder(pictures: Iterable[Picture]) -> dict[FolderPath, list[Picture]]:
    folders = defaultdict(list)
    for one in pictures:
        folders[one.folder].append(one)
    return dict(folders)
