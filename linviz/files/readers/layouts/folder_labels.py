"""Classes from the names of folders."""

from collections import Counter, defaultdict

from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import NOT_A_CLASS, Picture
from linviz.files.readers.layouts.tree import Tree
from linviz.learn.data.dataset import TRAIN
from linviz.learn.data.reading import Doubt

_ACCEPT = "To read it so all the same, add --labels folders."


def levels(pictures: list[Picture], tree: Tree) -> dict[int, set[str]]:
    """The names at each level of folders that tells the training pictures apart."""
    places = [tree.place(folder) for folder in {one.folder for one in pictures}]
    places = [place for place in places if not place.beside_splits]
    places = [place for place in places if place.part == TRAIN] or places
    names = defaultdict(set)
    for place in places:
        for level, folder in enumerate(place.levels):
            names[level].add(folder[-1])
    return {level: own for level, own in sorted(names.items()) if len(own) > 1}


def class_level(names: dict[int, set[str]]) -> int | None:
    """The outermost level whose names say more than `part_1` and `part_2` do."""
    return next((n for n, own in names.items() if not all(map(words.is_placeholder, own))), None)


def label(pictures: list[Picture], tree: Tree, level: int, set_name: str) -> None:
    """If no folder is left to name a class, the set is one class with the set's name."""
    places = [tree.place(one.folder) for one in pictures]
    has_classes = any(place.name(level) for place in places if not place.beside_splits)
    for one, place in zip(pictures, places, strict=True):
        one.label = place.name(level) if has_classes else set_name
    trained = {one.label.casefold() for one in pictures if one.part == TRAIN and not one.left_out}
    for one, place in zip(pictures, places, strict=True):
        if not (has_classes and one.label):
            continue
        if one.part == TRAIN or not trained:
            unlabelled = one.label.lower() in ("unlabeled", "unlabelled")
        else:
            unlabelled = one.label.casefold() not in trained and words.is_placeholder(one.label)
        if unlabelled:
            one.leave_out("/".join(place.levels[level]), NOT_A_CLASS)


def doubts(used: list[Picture], tree: Tree, level: int) -> list[Doubt]:
    """Signs that the folders at this level are not classes."""
    sizes = Counter(one.label for one in used)
    inside: dict[str, set[str]] = {name: set() for name in sizes}
    for name, folder in {(one.label, one.folder) for one in used}:
        if below := tree.place(folder).name(level + 1):
            inside[name].add(below)
    if len(inside) < 2:
        return []
    holders = Counter(below for own in inside.values() for below in own)
    shared = [below for below, count in holders.items() if count == len(inside)]
    if len(shared) > 1 and 2 * len(shared) >= min(map(len, inside.values())):
        text = (
            f"The folders {words.some(inside)} were taken as classes, "
            f"but they all hold the same subfolders: {words.some(shared)}."
        )
        remedy = f"If the subfolders are the classes, open one of the outer folders. {_ACCEPT}"
        return [Doubt("same subfolders", text, remedy)]
    for name, own in inside.items():
        is_most = sizes[name] > 0.9 * len(used) or words.is_container(name)
        if len(own) > 1 and (is_most or len(own.intersection(inside) - {name}) > 1):
            text = (
                f"The folder {name} was taken as one class, "
                f"but it looks like a whole set, with the classes {words.some(own)}."
            )
            return [Doubt("set in a class", text, f"Open that folder instead. {_ACCEPT}")]
    meant = {"train", "valid"} if "invalid" in map(str.lower, inside) else {"train"}
    odd = [
        name
        for name in inside
        if words.is_container(name) or (words.is_only_a_split(name) and name.lower() not in meant)
    ]
    if odd:
        text = f"A folder was taken as a class, but is not named like one: {words.some(odd)}."
        return [Doubt("not a class name", text, f"Name a table with --labels TABLE. {_ACCEPT}")]
    return []
