"""Checks on the outcome of a reading, wherever its classes came from."""

from linviz.files.readers.labels import class_key
from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import Picture
from linviz.files.readers.layouts.tree import Tree
from linviz.learn.data.dataset import TRAIN
from linviz.learn.data.reading import Doubt


def class_doubts(used: list[Picture], accept: str) -> list[Doubt]:
    """`accept` is the sentence that names the flag for keeping this reading."""
    classes = {class_key(label): label for label in {one.label for one in used}}
    if len(classes) == 1:
        text = f"All the pictures are in a single class, {used[0].label}."
        remedy = (
            "Put them in a subfolder for each class, or say where the classes are with "
            f"--labels names or --labels TABLE. {accept}"
        )
        return [Doubt("single class", text, remedy)]
    trained = set(map(class_key, {one.label for one in used if one.part == TRAIN}))
    if trained and (untrained := [label for key, label in classes.items() if key not in trained]):
        text = (
            f"Found only in validation or test, with no training images: {words.some(untrained)}."
        )
        return [Doubt("class not in training", text, accept)]
    return []


def left_out_doubts(pictures: list[Picture], tree: Tree, accept: str) -> list[Doubt]:
    """Doubts about leaving out much of what may be the training set."""
    used = sum(one.is_used for one in pictures)
    beside = [
        one.left_out_with
        for one in pictures
        if one.left_out and one.left_out_with == tree.place(one.folder).beside_splits
    ]
    beside = [path for path in beside if not words.says_unlabelled(path)]
    if len(beside) > (used if len(set(tree.splits.values())) > 1 else used / 4):
        text = (
            f"{len(beside):,} pictures are left out because they are not in a train, val or test "
            f"folder: those in {words.some(beside)}."
        )
        return [Doubt("beside the splits", text, f"Open the folder that you mean. {accept}")]
    lost = [one for one in pictures if one.part == TRAIN and not (one.label or one.left_out)]
    if len(lost) > used:
        text = f"Most of the pictures get no class, such as {lost[0].entry}: {lost[0].no_label}."
        return [Doubt("mostly unlabelled", text, accept)]
    return []
