"""Which folders are splits, which only wrap others, and which are left to name classes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import FolderPath
from linviz.learn.data.dataset import TEST, TRAIN, VALIDATION


@dataclass(frozen=True)
class Place:
    """Where a folder lies in the set."""

    part: int = TRAIN
    split: str = ""
    """The path of its split's folder, or `*/train` if each class has its own."""
    levels: tuple[FolderPath, ...] = ()
    """The folders on its path that could name a class, from the outermost in."""
    beside_splits: str = ""
    """The path of the folder that holds it, if that lies beside the splits and is none of them."""

    def name(self, level: int) -> str:
        return self.levels[level][-1] if level < len(self.levels) else ""


def outer_folders(folders: set[FolderPath]) -> FolderPath:
    """The outer folders above the classes and splits, such as the one that a zip unpacks to."""
    depth = 0
    while True:
        above, folders = min(folders)[:depth], {folder for folder in folders if len(folder) > depth}
        if len({folder[depth] for folder in folders}) != 1 or max(map(len, folders)) == depth + 1:
            return above
        depth += 1


class Tree:
    """The folders that hold a set's pictures."""

    def __init__(self, folders: Collection[FolderPath]) -> None:
        self._outer = outer_folders(set(folders))
        self._children: dict[FolderPath, set[str]] = defaultdict(set)
        for folder in folders:
            for depth, name in enumerate(folder):
                self._children[folder[:depth]].add(name)
        self._with_siblings = {
            name.casefold() for own in self._children.values() if len(own) > 1 for name in own
        }
        self.splits: dict[FolderPath, int] = {}
        self._find_splits(self._outer)
        self._parents = {split[:-1] for split in self.splits}
        self._splits_come_first = len(self._parents) == 1 and (
            self._outer in self._parents or any(len(self._inside(s)) > 1 for s in self.splits)
        )
        self._places: dict[FolderPath, Place] = {}

    def _inside(self, folder: FolderPath) -> set[str]:
        return self._children.get(folder, set())

    def _are_splits(self, parent: FolderPath, named: list[str]) -> bool:
        """Whether the subfolders with a split's word in their names are splits, not classes."""
        others = self._inside(parent).difference(named)
        plain = [name for name in named if words.is_only_a_split(name)]
        if words.are_splits(named) or words.are_splits(plain):
            return True
        if not others and parent != self._outer and len(plain) == len(named):
            return True
        below = [self._inside((*parent, name)) for name in named]
        if len(set(map(words.part_of, named))) > 1 and not others:
            return any(below)
        if any(words.are_splits(own) for own in below):  # The class `train` has its own splits.
            return False
        if others and all(map(words.says_unlabelled, others)):
            return True
        alike = any(self._inside((*parent, other)) in below for other in others)
        if alike and all(map(words.is_container, set().union(*below))):
            return False
        return any(below) and (parent == self._outer or bool(plain))

    def _find_splits(self, parent: FolderPath) -> None:
        parts = {name: words.part_of(name) for name in self._inside(parent)}
        named = {name: part for name, part in parts.items() if part is not None}
        if not named or not self._are_splits(parent, list(named)):
            for name in parts:
                self._find_splits((*parent, name))
            return
        # `eval` is the test split, unless another folder is.
        evals = [n for n in named if named[n] == TEST and "test" not in "".join(words.words(n))]
        if evals and list(named.values()).count(TEST) > len(evals):
            named |= dict.fromkeys(evals, VALIDATION)
        self.splits |= {(*parent, name): part for name, part in named.items()}

    def _only_wraps(self, folder: FolderPath, split: FolderPath) -> bool:
        name = folder[-1]
        if not self._inside(folder):
            return False
        if folder == (*split, split[-1]):
            return True
        may_be_class = name.casefold() in self._with_siblings and not words.is_container(name)
        return len(self._inside(folder[:-1])) == 1 and not may_be_class

    def _find_place(self, folder: FolderPath) -> Place:
        top = len(self._outer)
        if folder[:top] != self._outer:
            return Place()
        path = [folder[: depth + 1] for depth in range(top, len(folder))]
        split = next((step for step in path if step in self.splits), None)
        if split is None:
            beside = [step for step in path if step[:-1] in self._parents]
            beside = beside or (path if self._splits_come_first else [])
            return Place(levels=tuple(path), beside_splits="/".join(beside[0]) if beside else "")
        above, below = path[: path.index(split)], path[path.index(split) + 1 :]
        while below and self._only_wraps(below[0], split):
            below.pop(0)
        if self._splits_come_first:
            return Place(self.splits[split], "/".join(split), tuple(below))
        return Place(self.splits[split], f"*/{split[-1]}", (*above, *below))

    def place(self, folder: FolderPath) -> Place:
        if folder not in self._places:
            self._places[folder] = self._find_place(folder)
        return self._places[folder]
