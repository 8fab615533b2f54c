"""What the name of a folder, a table or a column says about its contents."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from linviz.learn.data.dataset import TEST, TRAIN, VALIDATION

_PARTS = {
    **dict.fromkeys(("train", "training", "trainval"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "holdout"), TEST),
}
_CONTENTS = "sets?|data|datasets?|images?|imgs?|pics?|pictures|photos|files|dir|folder|split|labels"
_RUN_TOGETHER = re.compile(rf"({_CONTENTS})?({'|'.join(_PARTS)})({_CONTENTS})?")
_CONTAINER = re.compile(r"images?|imgs?|jpe?gs?|jpegimages|pngs?|data|datasets?|files")
_PIECE = re.compile(r"part|batch|fold|chunk|shard|images|imgs")
_NO_CLASS = re.compile(r"un(labell?ed|sorted|classified)|pred(ict(ions?)?)?|inference")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a name in lower case: `test` and `images` for `TestImages2`."""
    name = unicodedata.normalize("NFKC", name)
    found = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    joined = ((word, _RUN_TOGETHER.fullmatch(word)) for word in found)
    return tuple(w for word, match in joined for w in (match.groups() if match else [word]) if w)


def part_of(name: str) -> int | None:
    """The part (TRAIN, VALIDATION or TEST) in a name such as `seg_test` or `trainset`."""
    return next((_PARTS[word] for word in reversed(words(name)) if word in _PARTS), None)


def _other_words(name: str) -> tuple[str, ...]:
    return tuple(w for w in words(name) if w not in _PARTS and not re.fullmatch(_CONTENTS, w))


def is_only_a_split(name: str) -> bool:
    """True for `test` and `test_images`, but not for `test tube`."""
    return part_of(name) is not None and not _other_words(name)


def are_splits(names: Collection[str]) -> bool:
    """Whether these are the splits of one set, as `seg_train` and `seg_test` are."""
    parts = set(map(part_of, names))
    return len(parts) > 1 and None not in parts and len(set(map(_other_words, names))) == 1


def is_container(name: str) -> bool:
    """Whether a folder's name says only that it holds files, as `images` and `part_2` do."""
    own = words(name)
    numbered = bool(own) and name[-1].isdigit() and _PIECE.fullmatch(own[-1])
    return bool(numbered or (own and all(map(_CONTAINER.fullmatch, own))))


def says_unlabelled(name: str) -> bool:
    return any(map(_NO_CLASS.fullmatch, words(name)))


def is_placeholder(name: str) -> bool:
    """Whether it is a name that people give to the one folder of their unlabelled test pictures."""
    vague = words(name) in (("unknown",), ("all",), ("all", "classes"), ("none",), ("dummy",))
    return vague or is_container(name) or says_unlabelled(name) or is_only_a_split(name)


def some(names: Iterable[str], most: int = 3) -> str:
    """A few of the names for a sentence: `a, b, c and 4 more`."""
    own = sorted(set(names))
    shown = own if len(own) <= most + 1 else [*own[:most], f"{len(own) - most:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def part_of_path(names: Sequence[str]) -> int | None:
    """The part that the innermost of these folders and files to have one is named for."""
    return next((part for name in reversed(names) if (part := part_of(name)) is not None), None)


def quoted(argument: str) -> str:
    """As it has to be typed on a command line."""
    return argument if re.fullmatch(r"[\w./-]+", argument) else f'"{argument}"'
