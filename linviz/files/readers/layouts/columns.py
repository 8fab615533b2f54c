"""Joining the tables of several splits, and judging which of their columns holds the classes."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from linviz.files import limits
from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.pictures import Picture
from linviz.files.readers.layouts.records import SEVERAL
from linviz.files.readers.layouts.tables import Table
from linviz.learn.data.dataset import TEST

ONE_HOT, FOLDER = "one-hot", "folder"
"""Columns that linviz makes: from several of 0 and 1, and for a list of nothing but names."""
DETAIL, POSSIBLE, NAMED = range(3)
"""How likely a column's name makes it that it holds classes."""

_LABEL = re.compile(
    r"(.* )?(labels?|class(es)?|category|target|diagnosis|dx|breed|species)( (name|id|idx|index))?"
    r"|y|ground truth|(.* )?choices?"
)
_DETAIL = re.compile(
    r"(.* )?(width|height|size|[xy]|[xy]m(in|ax)|age|sex|gender|k?fold|id|index|date|year|time|url"
    r"|licen[cs]e|source|author|photographer|patient|camera|format|channels|caption|text|notes?"
    r"|split|partition|subset|usage)"
)
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "?"}
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_FRACTION = re.compile(r"-?\d*[.,]\d+(e-?\d+)?")
_BITS = {"0": False, "1": True, "false": False, "true": True, "": False}


def _cleaned(cells: list[str]) -> list[str]:
    clean = {
        cell: "" if cell.lower() in _MISSING else m[1] if (m := _WHOLE.fullmatch(cell)) else cell
        for cell in set(cells)
    }
    return [clean[cell] for cell in cells]


def _rank(name: str) -> int:
    wording = " ".join(words.words(name))
    if name == ONE_HOT or _LABEL.fullmatch(wording):
        return NAMED
    return DETAIL if _DETAIL.fullmatch(wording) else POSSIBLE


def _columns(table: Table) -> dict[str, list[str]]:
    columns = {name: _cleaned(cells) for name, cells in table.columns.items()}
    if not columns:
        return {FOLDER: ["".join(one.folder[-1:]) for one in table.pictures]}
    bits = {
        name: [_BITS[cell.lower()] for cell in cells]
        for name, cells in columns.items()
        if all(cell.lower() in _BITS for cell in set(cells))
    }
    is_one_hot = len(bits) > 1 and not any(_LABEL.fullmatch(name.lower()) for name in bits)
    if is_one_hot and not any(name.startswith("column ") for name in bits):
        marked = [list(compress(bits, row)) for row in zip(*bits.values(), strict=True)]
        if 2 * sum(len(names) == 1 for names in marked) > len(marked):
            return {ONE_HOT: [SEVERAL.join(names) for names in marked]} | columns
    return columns


def correspond(pairs: set[tuple[str, str]]) -> bool:
    """Whether two sets of labels make the same groups, whatever they call them."""
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


@dataclass(eq=False)
class Sheet:
    """Tables with the same columns and different pictures, such as one for each split."""

    tables: list[Table]
    pictures: list[Picture]
    columns: dict[str, list[str]]

    @property
    def path(self) -> str:
        return str(self.tables[0].entry)

    @property
    def title(self) -> str:
        return words.some((str(table.entry) for table in self.tables), 2)

    @cached_property
    def named_parts(self) -> list[int | None]:
        """Each row's part, from the column of splits or else from the name of its table."""
        return [t.part if part is None else part for t in self.tables for part in t.parts]

    @cached_property
    def parts(self) -> list[int | None]:
        """The same, except that a name which all the tables share divides nothing."""
        if len({table.part for table in self.tables}) > 1:
            return self.named_parts
        return [part for table in self.tables for part in table.parts]

    def rank(self, name: str) -> int:
        is_marker = ONE_HOT in self.columns and set(self.columns[name]) <= {"0", "1", ""}
        return DETAIL if is_marker or name == FOLDER else _rank(name)

    def _could_be_classes(self, name: str) -> bool:
        counts = Counter(filter(None, self.columns[name]))
        if any(map(_FRACTION.fullmatch, counts)):
            return False
        if self.rank(name) == NAMED:
            return bool(counts)
        most = counts.total() / 2 if counts.total() > 20 else counts.total() - 1
        return 2 <= len(counts) <= min(most, limits.MAX_CLASSES)

    @cached_property
    def candidates(self) -> list[str]:
        """The columns that could hold classes, likeliest first. Words come before numbers."""
        return sorted(
            filter(self._could_be_classes, self.columns),
            key=lambda name: (-self.rank(name), "".join(set(self.columns[name])).isdigit()),
        )

    def rivals(self) -> list[str]:
        """The columns that are as likely as the first candidate, and give other classes."""
        best, *others = self.candidates
        return [
            name
            for name in others
            if self.rank(name) == self.rank(best)
            and not correspond(set(zip(self.columns[best], self.columns[name], strict=True)))
        ]


def _is_placeholder(table: Table, columns: dict[str, list[str]]) -> bool:
    """Whether it is a form for a competition's answers, with one value in all its rows."""
    is_constant = all(
        len(set(cells)) == 1 for name, cells in columns.items() if _rank(name) == NAMED
    )
    has_labels = any(_rank(name) == NAMED for name in columns)
    return table.part == TEST and len(table.pictures) >= 10 and has_labels and is_constant


def join(tables: list[Table], keep_first: bool) -> list[Sheet]:
    """Each table joins the first sheet that has its columns and lacks most of its pictures."""
    sheets: list[tuple[Sheet, set[Picture]]] = []
    for table in tables:
        columns = _columns(table)
        if _is_placeholder(table, columns) and not (keep_first and table is tables[0]):
            continue
        for sheet, named in sheets:
            is_alike = (
                ONE_HOT in columns.keys() & sheet.columns or columns.keys() == sheet.columns.keys()
            )
            if is_alike and 2 * len(named.intersection(table.pictures)) < len(set(table.pictures)):
                sheet.tables.append(table)
                sheet.pictures += table.pictures
                for name, cells in sheet.columns.items():
                    cells += columns.get(name, [""] * len(table.pictures))
                named.update(table.pictures)
                break
        else:
            sheets.append((Sheet([table], list(table.pictures), columns), set(table.pictures)))
    return [sheet for sheet, _ in sheets]
