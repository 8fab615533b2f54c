"""Cleaning a table's labels, which may have been typed by hand or reformatted."""

import math
import re
from collections import Counter

from linviz.files.readers.table_layout import number
from linviz.files.safety import BadFileError

_NO_VALUE = re.compile(r"NaN|<NA>|#?[nN]/[aA]|#[A-Z/0]+[!?]")
_NO_NUMBER = {"nan", "na", "null", "inf", "-inf", "?"}
"""These mean a missing value if the other labels are numbers. Otherwise they are class names."""


def _normalize(cell: str) -> str:
    """Write a whole number in one way, so that 7.0, 7.000e+00 and 07 are all the class 7."""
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
    """Normalize the labels.

    Refuses a missing one or a likely typo instead of making it a class. `lines` has each cell's
    line number, for the message.
    """
    normalized = {cell: _normalize(cell) for cell in set(cells)}
    labels = [normalized[cell] for cell in cells]
    counts = Counter(labels)
    words = [label for label in counts if not _is_number(label)]
    few_words = sum(counts[word] for word in words) <= len(labels) / 10
    for word in words:
        missing = word.lower() in _NO_NUMBER and len(words) == 1 < len(counts)
        if not word:
            fault = "no label"
        elif _NO_VALUE.fullmatch(word) or missing:
            fault = f"'{word}' in place of a label"
        elif few_words and counts[word] == 1:
            fault = f"the label '{word[:40]}', where the other rows have numbers"
        else:
            continue
        raise BadFileError(f"line {lines[labels.index(word)]:,} has {fault}")
    return labels
