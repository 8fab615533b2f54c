"""What the name of an array or of its file says: `x_train`, `trainLabels`, `k49-test-imgs`."""

import re
from collections.abc import Sequence

from linviz.files.readers.listing import part_in_name

IMAGES, LABELS, CLASS_NAMES = "images", "labels", "class names"

_PLAIN = {
    **dict.fromkeys(("x", "images", "image", "imgs", "data"), IMAGES),
    **dict.fromkeys(("y", "labels", "label", "target", "targets"), LABELS),
}
_ROLES = {
    **_PLAIN,
    **dict.fromkeys(("xs", "img", "pixels", "input", "inputs", "features", "pictures"), IMAGES),
    **dict.fromkeys(("ys", "lbl", "lbls"), LABELS),
}
CLASS_NAME_KEYS = (
    *("class_names", "classes", "label_names", "target_names"),
    *("list_classes", "classnames", "categories"),
)
_ROLE = "|".join(_ROLES)
_RUN_TOGETHER = re.compile(
    rf"({_ROLE})?(training|train|validation|valid|val|testing|test)(set)?({_ROLE})?"
)
_ABBREVIATED = re.compile(r"\b([xy]) ?(tr|te)\b")


def words(name: str) -> list[str]:
    spaced = " ".join(re.findall(r"t10k|[^\W\d_]+|\d+", name.lower()))
    spaced = _ABBREVIATED.sub(lambda m: f"{m[1]} {'train' if m[2] == 'tr' else 'test'}", spaced)
    found: list[str] = []
    for word in spaced.split():
        together = _RUN_TOGETHER.fullmatch(word)
        found += filter(None, together.groups()) if together else [word]
    return found


def part(name: str) -> int | None:
    return part_in_name(" ".join(words(name)))


def part_in_path(segments: Sequence[str]) -> int | None:
    """The part that a file's name gives, or else the name of its folder."""
    found = (part(segment) for segment in reversed(segments[-2:]))
    return next((own for own in found if own is not None), None)


def plain_role(name: str) -> str | None:
    """The role of a name that says nothing else but its part, such as `x` or `train_labels`."""
    others = [word for word in re.findall(r"[a-z]+", name) if part_in_name(word) is None]
    return _PLAIN.get(others[0]) if len(others) == 1 else None


def role(name: str) -> str | None:
    """The role that any word of the name gives. `image_labels` are labels."""
    if "_".join(words(name)).endswith(CLASS_NAME_KEYS):
        return CLASS_NAMES
    found = {_ROLES.get(word) for word in words(name)}
    return LABELS if LABELS in found else IMAGES if IMAGES in found else None


def set_name(name: str) -> str:
    """What the files of one set share: `kmnist` for `kmnist-train-imgs`."""
    shared = (word for word in words(name) if word not in _ROLES and word != "set")
    return "-".join(word for word in shared if part_in_name(word) is None)
