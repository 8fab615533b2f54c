"""Turning a CSV, TSV, text or JSON file into rows of text."""

import csv
import io
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from linviz.files import limits
from linviz.files.readers.layouts import words
from linviz.files.readers.listing import FileEntry

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl")
SEVERAL = "|"
"""Stands between the values of a cell that has more than one."""
_LINES_SAMPLED = 50

Rows = list[list[str]]
_Record = dict[str, Any]
IsName = Callable[[str], bool]


def _separator(lines: list[str]) -> str:
    """The one that gives the most lines the same number of cells. Spaces are the last resort."""

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max("\t;,|", key=agreement)
    return best if 2 * agreement(best) >= len(lines) or 2 * agreement(" ") < len(lines) else " "


def text_rows(text: str) -> Rows:
    sample = [line for line in text[:50_000].splitlines() if line.strip()][:_LINES_SAMPLED]
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=_separator(sample), skipinitialspace=True
    )
    return [cells for row in reader if any(cells := [cell.strip() for cell in row])]


def _cells(record: _Record, above: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{above}{key}.")
        elif isinstance(value, list) and value and all(isinstance(v, dict) for v in value):
            inner = defaultdict(list)
            for name, cell in (pair for item in value for pair in _cells(item, f"{above}{key}.")):
                inner[name].append(cell)
            yield from ((name, SEVERAL.join(dict.fromkeys(own))) for name, own in inner.items())
        elif isinstance(value, list):
            yield above + key, SEVERAL.join(map(str, value))
        else:
            yield above + key, "" if value is None else str(value).strip()


def _record(item: Any) -> _Record:
    if isinstance(item, list):
        item = {f"column {n}": value for n, value in enumerate(item, 1)}
    return item if isinstance(item, dict) else {"file": item}


def _map_records(data: _Record, is_name: IsName) -> list[_Record]:
    """The records of a JSON object, whose keys may be pictures, columns, classes or splits."""
    if any(map(is_name, data)):
        return [
            {"file": key} | (value if isinstance(value, dict) else {"label": value})
            for key, value in data.items()
        ]
    lists = {key: own for key, own in data.items() if isinstance(own, list) and own}
    naming = [key for key, own in lists.items() if any(is_name(str(item)) for item in own)]
    if naming and len(naming) == len(lists):
        return [{"file": item, "label": key} for key in naming for item in lists[key]]
    if naming and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    inner = {key: _records(own, is_name) for key, own in data.items() if key != "classes"}
    if words.are_splits(inner):
        return [record | {"split": key} for key, own in inner.items() for record in own]
    return max(
        inner.values(),
        key=lambda own: sum(any(is_name(str(v)) for v in r.values()) for r in own[:200]),
        default=[],
    )


def _records(data: Any, is_name: IsName) -> list[_Record]:
    if isinstance(data, list):
        return [_record(item) for item in data]
    if not isinstance(data, dict):
        return []
    records = _map_records(data, is_name)
    if isinstance(classes := data.get("classes"), list):  # The labels are indices into this list.
        by_index = {str(index): name for index, name in enumerate(classes)}
        for record in records:
            if type(label := record.get("label")) is int or label not in classes:
                record["label"] = by_index.get(str(label).removesuffix(".0"), label)
    return records


def read_rows(entry: FileEntry, is_name: IsName) -> Rows:
    """The non-empty rows, with any header among them. `is_name` knows the pictures' names."""
    text = entry.read().decode("utf-8-sig")
    if entry.name.endswith(".jsonl"):
        data = [json.loads(line) for line in text.split("\n") if line.strip()]
    elif entry.name.endswith(".json"):
        data = json.loads(text)
    else:
        return text_rows(text)
    records = [dict(_cells(record)) for record in _records(data, is_name)]
    header = list(dict.fromkeys(key for record in records for key in record))[: limits.MAX_CLASSES]
    return [header, *([record.get(key, "") for key in header] for record in records)]
