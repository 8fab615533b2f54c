"""Classes from file names, such as `cat.0.jpg`, `12_cat.png` or `3_0071.png`."""

import re
from collections import Counter

from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import Picture
from linviz.learn.data.dataset import TRAIN

_PIECES = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]+")
_NOT_A_CLASS = re.compile(
    r"im(g|age)s?|dsc[nf]?|pxl|dji|pic(ture)?|photo|frame|screenshot|scan|copy|download|untitled"
    r"|jpe?g|png|rf|wa|p",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?<![a-z\d])(?=[a-f]*\d)[a-f\d]{8,}(?![a-z\d])", re.IGNORECASE)
_MOST_PIECES = 4


def _wording(stem: str) -> str:
    """The name from its first word to its last, without numbers and what cameras add."""
    stem = _IDENTIFIER.sub("0", stem)
    found = [match for match in _WORD.finditer(stem) if not _NOT_A_CLASS.fullmatch(match[0])]
    if not found:
        return ""
    return re.sub(r"[\W_]*\d[\W\d_]*", "_", stem[found[0].start() : found[-1].end()])


def _are_typed(pictures: list[Picture]) -> bool:
    """Teachable Machine writes the class as it was typed, then `-!-` and a number."""
    return all("-!-" in one.stem for one in pictures)


def _names(pictures: list[Picture], piece: int | None) -> list[str]:
    """Each file name's words or, with `piece`, what stands at that place between separators."""
    if piece is not None:
        return ["".join(_PIECES.split(one.stem)[piece : piece + 1]) for one in pictures]
    return [one.stem.rpartition("-!-")[0] or _wording(one.stem) for one in pictures]


def _could_be_classes(names: list[str]) -> bool:
    counts = Counter(name.casefold() for name in names if name)
    repeated = sum(count for count in counts.values() if count > 1)
    return 2 <= len(counts) <= len(names) / 2 and repeated >= 0.9 * len(names)


def choices(pictures: list[Picture]) -> dict[int | None, set[str]]:
    """The classes that each plausible way of reading the names gives. None is by their words."""
    pictures = [one for one in pictures if one.part == TRAIN] or pictures
    if len(pictures) > 10_000:  # Runs of neighbours show repeats, which a thin sample would miss.
        pictures = [one for n, one in enumerate(pictures) if n // 5 % 7 == 0]
    found: dict[int | None, set[str]] = {}
    for piece in (None, *range(_MOST_PIECES)):
        names = _names(pictures, piece)
        own = set(names) - {""}
        is_typed = piece is None and _are_typed(pictures)
        is_counter = piece is not None and len(own) ** 2 > 4 * len(names)
        is_new = own not in found.values() and not words.are_splits(own)
        if is_typed or (_could_be_classes(names) and is_new and not is_counter):
            found[piece] = own
    return found


def label(pictures: list[Picture], piece: int | None) -> None:
    names = _names(pictures, piece)
    starts = {name: _PIECES.split(name)[0] for name in set(names)}
    has_splits = piece is None and words.are_splits(set(starts.values()))
    for one, name in zip(pictures, names, strict=True):
        one.label, one.no_label = name, "its name does not give a class"
        if has_splits:
            one.part = words.part_of(starts[name]) or TRAIN
            one.label = name[len(starts[name]) + 1 :]
    _clear_placeholders(pictures)


def _clear_placeholders(pictures: list[Picture]) -> None:
    """A name such as `test_7.jpg` gives no class, unless training pictures have it too."""
    trained = {one.label for one in pictures if one.part == TRAIN}
    untrained = {one.label for one in pictures} - trained
    placeholders = set(filter(words.is_placeholder, untrained))
    for one in pictures:
        if one.label in placeholders:
            one.label = ""


def are_clear(pictures: list[Picture]) -> bool:
    """Whether they are words that differ in more than a letter, unlike `scan_a` and `scan_b`."""
    return _are_typed(pictures) or len({one.label[:-1] or one.label for one in pictures}) > 1
