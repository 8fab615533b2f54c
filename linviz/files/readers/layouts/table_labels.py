"""Classes from a table's column, alone or to complete those from folders or file names."""

import re
from collections import defaultdict

from linviz.files.readers.layouts import words
from linviz.files.readers.layouts.columns import DETAIL, FOLDER, NAMED, ONE_HOT, Sheet, correspond
from linviz.files.readers.layouts.pictures import NOT_A_CLASS, Picture
from linviz.files.readers.layouts.records import SEVERAL
from linviz.learn.data.dataset import TRAIN
from linviz.learn.data.reading import Doubt

_TOLERATED = 0.05
"""Up to this share of unusable rows gets a warning. More needs an answer."""


def _with_several(values: set[str]) -> set[str]:
    """The values that list several classes, such as `rust|scab`, or `rust scab` beside both."""
    pieces = {value: set(re.split(r"[;, ]+", value)) for value in values}
    are_tags = 2 * len(set().union(*pieces.values())) < len(values)
    return {
        value
        for value, own in pieces.items()
        if SEVERAL in value or (len(own) > 1 and (are_tags or own <= values))
    }


def _assign(
    sheet: Sheet, cells: list[str], wanted: set[Picture], row_parts: list[int | None]
) -> list[Doubt]:
    """Label the wanted pictures, except those that the rows give more than one class or split."""
    several = _with_several(set(cells))
    found: dict[Picture, dict[str, str]] = defaultdict(dict)
    parts: dict[Picture, set[int]] = defaultdict(set)
    for one, cell, part in zip(sheet.pictures, cells, row_parts, strict=True):
        if one in wanted:
            one.no_label = f"its row in {sheet.title} gives no class" if not cell else ""
            if cell:
                found[one].setdefault(cell.casefold(), cell)
            if part is not None:
                parts[one].add(part)
    unclear = []
    for one, spellings in found.items():
        own = list(spellings.values())
        if len(own) > 1 or own[0] in several:
            one.no_label = f"its table gives it more than one class: {', '.join(own)}"
            unclear.append(one)
        elif len(parts[one]) > 1:
            one.no_label = "the tables put it in more than one split"
            unclear.append(one)
        else:
            one.label, one.part = own[0], one.part or min(parts[one], default=TRAIN)
            one.left_out = "" if one.left_out == NOT_A_CLASS else one.left_out
    if not unclear:
        return []
    text = (
        f"In {sheet.title}, more than one class or split is given to {len(unclear):,} of the "
        f"pictures, such as {unclear[0].entry}. They are left out."
    )
    remedy = f"To go on without them, add --labels {words.quoted(sheet.path)}."
    return [Doubt("several classes", text, remedy, len(unclear) > _TOLERATED * len(found))]


def label(pictures: list[Picture], sheet: Sheet, column: str) -> list[Doubt]:
    reason = f"it has no row in {sheet.title}"
    for one in pictures:
        one.no_label = reason
    doubts = _assign(sheet, sheet.columns[column], set(pictures), sheet.parts)
    if unmatched := [name for table in sheet.tables for name in table.unmatched]:
        text = (
            f"In {sheet.title}, {len(unmatched):,} of the rows match no picture or more than one, "
            f"such as {unmatched[0]}."
            if len(unmatched) > 1
            else f"In {sheet.title}, the row {unmatched[0]} matches no picture or more than one."
        )
        doubts.append(Doubt("rows without pictures", text, needs_answer=False))
    for name in sheet.columns:
        if name != column and name.lower() in ("split", "partition", "subset", "usage"):
            text = (
                f"The column {name} of {sheet.title} was not used, "
                "because it holds other values than train, val and test."
            )
            doubts.append(Doubt("unused splits", text, needs_answer=False))
    blank = sheet.columns[column].count("")
    if column == ONE_HOT and blank > _TOLERATED * len(sheet.pictures):
        text = f"In {sheet.title}, {blank:,} of the rows mark no class. They are left out."
        remedy = f"Name one column with --label-column, or add --label-column {ONE_HOT}."
        doubts.append(Doubt("rows without classes", text, remedy))
    return doubts


def column_doubts(sheet: Sheet) -> list[Doubt]:
    """Doubts about taking the first candidate, when the user has named no column."""
    best, rivals = sheet.candidates[0], sheet.rivals()
    if not rivals and sheet.rank(best) != DETAIL:
        return []
    others = f"but {words.some(rivals, 5)} could hold them too" if rivals else "which is a guess"
    text = f"The classes were taken from the column {best} of {sheet.title}, {others}."
    remedy = f"Name the column, as in --label-column {words.quoted(best)}."
    return [Doubt("several columns", text, remedy)]


def _plain(label: str) -> str:
    return label.lstrip("0") or "0" if label.isdigit() else label.casefold()


def _translation(sheet: Sheet, column: str, classes: dict[str, str]) -> dict[str, str] | None:
    """The known class for each of the column's values. None if the column disagrees with them."""
    cells = sheet.columns[column]
    rows = zip(sheet.pictures, cells, strict=True)
    pairs = {(cell, one.label) for one, cell in rows if cell and one.is_used}
    same = {cell: classes[key] for cell in set(cells) if (key := _plain(cell)) in classes}
    if all(_plain(cell) == _plain(label) for cell, label in pairs):
        return same if 2 * len(same) > len(set(cells) - {""}) else None
    is_swapped = any(same.get(cell, own) != own for cell, own in pairs if not cell.isdigit())
    return dict(pairs) if len(pairs) > 1 and correspond(pairs) and not is_swapped else None


def complete(pictures: list[Picture], sheet: Sheet) -> tuple[int, list[Doubt]] | None:
    """Label the pictures that lack a class, and count them. None if no column fits the classes."""
    classes = {_plain(name): name for name in {one.label for one in pictures if one.is_used}}
    lacking = {one for one in sheet.pictures if not one.label or one.left_out == NOT_A_CLASS}
    # A column of other numbers, such as widths, must not pass for numbered classes.
    has_numbers = all(map(str.isdigit, classes))
    for column in dict.fromkeys((*sheet.candidates, *sheet.columns)):
        if has_numbers and sheet.rank(column) == DETAIL and column != FOLDER:
            continue
        if known := _translation(sheet, column, classes):
            cells = [known.get(cell, cell) for cell in sheet.columns[column]]
            doubts = _assign(sheet, cells, lacking, sheet.named_parts)
            return sum(one.is_used for one in lacking), doubts
    return None


def unused_doubt(sheet: Sheet, accept: str, has_table: bool) -> Doubt:
    """For a table that disagrees with the classes. One of mere details only gets a warning."""
    text = f"The rows of {sheet.title} name the pictures, but were not used"
    best = sheet.candidates[0]
    return Doubt(
        "unused table",
        f"{text}: the column {best} gives other classes.",
        f"To use it, add --labels {words.quoted(sheet.path)}. {accept}",
        sheet.rank(best) == NAMED or not (has_table or sheet.rank(best) == DETAIL),
    )
