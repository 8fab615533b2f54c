"""A table's label cells, which people type and spreadsheets reformat."""

import math
import re
from collections import Counter

from linviz.files.readers.table_layout import number
from linviz.files.safety import BadFileError

_NO_VALUE = re.compile(r"NaN|<NA>|#?[nN]/[aA]|#[A-Z/0]+[!?]")
_NO_NUMBER = {"nan", "na", "null", "inf", "-inf", "?"}
"""These can name a class among words, but among numbers they mark a gap."""


def _plain(cell: str) -> str:
    """7.0, 7.000e+00 and 07 are all the class 7."""
    label = cell.strip()
    if re.fullmatch(r"[-+]?\d{1,30}", label):
        return str(int(label))
    if re.fullmatch(r"[-+]?\d+([.,]\d*([eE][-+]?\d+)?|[eE][-+]\d+)", label):
        value = number(label)
        if value is not None and value.is_integer():
            return str(int(value))
    return label


def _is_number(label: str) -> bool:
    value = number(label)
    return value is not None and math.isfinite(value)


def clean_labels(cells: list[str], lines: list[int]) -> list[str]:
    """Refuse a gap or a slip of the hand, which would otherwise become a class of its own."""
    plain = {cell: _plain(cell) for cell in set(cells)}
    labels = [plain[cell] for cell in cells]
    counts = Counter(labels)
    words = [label for label in counts if not _is_number(label)]
    few_words = sum(counts[word] for word in words) <= len(labels) / 10
    for word in words:
        gap = word.lower() in _NO_NUMBER and len(words) == 1 < len(counts)
        if not word:
            fault = "no label"
        elif _NO_VALUE.fullmatch(word) or gap:
            fault = f"'{word}' in place of a label"
        elif few_words and counts[word] == 1:
            fault = f"the label '{word[:40]}', where the other rows have numbers"
        else:
            continue
        raise BadFileError(f"line {lines[labels.index(word)]:,} has {fault}")
    return labels
