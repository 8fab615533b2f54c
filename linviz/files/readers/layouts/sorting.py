"""Giving each picture its class and split, and reporting how that was done."""

from collections import Counter

from linviz.files.readers.layouts import (
    checks,
    extras,
    folder_labels,
    name_labels,
    table_labels,
    words,
)
from linviz.files.readers.layouts.columns import FOLDER, Sheet
from linviz.files.readers.layouts.pictures import NOT_A_CLASS, Picture, by_folder, is_picture
from linviz.files.readers.layouts.roles import apply_roles
from linviz.files.readers.layouts.sources import FOLDERS, Sources, column_title
from linviz.files.readers.layouts.tree import Tree
from linviz.files.readers.listing import FileListing
from linviz.files.safety import BadFileError
from linviz.learn.data.dataset import TRAIN, Skipped, Unlabelled
from linviz.learn.data.reading import Doubt, Reading, ReadingReport

_BESIDE_SPLITS = "it is not in a train, val or test folder"


def _find_pictures(listing: FileListing) -> tuple[list[Picture], list[Picture], Tree]:
    """All the pictures, those that are neither masks nor copies, and the folders of those."""
    pictures = [Picture(entry) for entry in listing.entries if is_picture(entry)]
    if not pictures:
        raise BadFileError("no data set was found there. Open the archive that holds it")
    folders = by_folder(pictures)
    extras.leave_out_masks(folders)
    extras.leave_out_copies(folders)
    examples = [one for one in pictures if not one.left_out]
    tree = Tree({one.folder for one in examples})
    for folder, own in folders.items():
        place = tree.place(folder)
        for one in own:
            one.part = place.part
            if place.beside_splits:
                one.leave_out(place.beside_splits, _BESIDE_SPLITS)
    return pictures, examples, tree


class _Sorting:
    def __init__(self, listing: FileListing, reading: Reading) -> None:
        self.listing, self.reading = listing, reading
        self.pictures, examples, self.tree = _find_pictures(listing)
        self.sources = Sources(listing, examples, self.tree, reading.source)
        self.source = self.sources.chosen
        self.level = self.source.level or 0 if self.source.labels == FOLDERS else 0
        self.accept = (
            f"To read it so all the same, add --labels {words.quoted(self.source.labels)}."
        )
        self.doubts: list[Doubt] = []
        self.split_tables: list[str] = []
        self.notes: list[str] = []

    def label(self, folders_title: str) -> str:
        """Label the pictures from the chosen source, and name it."""
        source, sheet = self.source, self.sources.sheet
        if sheet:
            self.doubts += table_labels.label(self.pictures, sheet, source.column)
            if not self.reading.source.column and source.column != FOLDER:
                self.doubts += table_labels.column_doubts(sheet)
            self.split_tables += [sheet.title] if any(sheet.parts) else []
            return column_title(sheet, source.column)
        if source.labels == FOLDERS:
            folder_labels.label(self.pictures, self.tree, self.level, self.listing.name)
            return folders_title
        name_labels.label(self.pictures, source.level)
        used = [one for one in self.pictures if one.is_used]
        if not self.reading.source.labels and not name_labels.are_clear(used):
            classes = {one.label for one in used}
            text = f"The classes were guessed from the file names: {words.some(classes)}."
            self.doubts.append(Doubt("vague names", text, self.accept))
        return "the file names"

    def consult_other_tables(self) -> None:
        """Each one completes the labels, agrees with them, or raises a doubt."""
        for sheet in self.sources.sheets:
            if sheet is self.sources.sheet:
                continue
            outcome = table_labels.complete(self.pictures, sheet)
            is_about_the_set = any(one.is_used or one.part == TRAIN for one in sheet.pictures)
            if outcome and outcome[0]:
                self.notes.append(f"Labels for {outcome[0]:,} more come from {sheet.title}.")
            elif outcome is None and is_about_the_set and set(sheet.candidates) - {FOLDER}:
                has_table = self.sources.sheet is not None
                self.doubts.append(table_labels.unused_doubt(sheet, self.accept, has_table))
                continue
            elif not self._take_splits(sheet):
                why = "the same classes" if outcome else "no classes to add"
                self.notes.append(f"Not used: {sheet.title} ({why}).")
            self.doubts += outcome[1] if outcome else []
        for table in self.sources.unreadable:
            text = f"{table.path} may hold labels, but cannot be read: {table.reason}."
            is_needed = self.source.labels != FOLDERS or not self.sources.levels
            self.doubts.append(
                Doubt(
                    "unreadable table",
                    text,
                    self.accept,
                    is_needed and table.path.lower().endswith("sv"),
                )
            )

    def _take_splits(self, sheet: Sheet) -> bool:
        """Use a table's splits if the set has none yet. False if there is nothing to use."""
        if len(set(sheet.parts) - {None}) < 2 or any(one.part for one in self.pictures):
            return False
        if self.source.labels == FOLDERS:  # Folders of classes are a whole set as they are.
            text = f"The splits in {sheet.title} were not used."
            remedy = f"To use them, add --labels {words.quoted(sheet.path)}."
            self.doubts.append(Doubt("unused splits", text, remedy, needs_answer=False))
        else:
            for one, part in zip(sheet.pictures, sheet.parts, strict=True):
                one.part = part or TRAIN
            self.split_tables.append(sheet.title)
        return True

    def check(self, used: list[Picture]) -> None:
        self.doubts += checks.class_doubts(used, self.accept)
        self.doubts += checks.left_out_doubts(self.pictures, self.tree, self.accept)
        if self.source.labels == FOLDERS:
            self.doubts += folder_labels.doubts(used, self.tree, self.level)

    def other_files(self, used: list[Picture]) -> list[Picture]:
        """The other files in class folders, which may be pictures whatever their suffixes."""
        if self.source.labels != FOLDERS:
            return []
        tables = {table.entry for sheet in self.sources.sheets for table in sheet.tables}
        models = {one.folder: one for one in self.pictures} | {one.folder: one for one in used}
        left_out = {one.label for one in self.pictures} - {one.label for one in used}
        found = []
        for entry in self.listing.entries:
            if is_picture(entry) or entry in tables:
                continue
            place = self.tree.place(entry.segments[:-1])
            name, model = place.name(self.level), models.get(entry.segments[:-1])
            if model and name and model.is_used and model.label == name:
                found.append(Picture(entry, model.part, name))
            elif name and not (model or place.beside_splits or name in left_out):
                found.append(Picture(entry, place.part, name))
        return found

    def sentence(self, classes_from: str, used: list[Picture]) -> str:
        splits = {self.tree.place(folder).split for folder in {one.folder for one in used}} - {""}
        origins = [f"the folders {words.some(s.rpartition('/')[2] for s in splits)}"] * (
            len(splits) > 1
        )
        origins = origins or self.split_tables
        if any(one.part for one in used):
            default = "your choices" if self.reading.roles else "the names of the files"
            text = f"Classes come from {classes_from}, and splits from {(origins or [default])[0]}."
        else:
            text = f"Classes come from {classes_from}. The files give no validation or test split."
        groups = Counter(
            one.left_out_with if one.left_out else "" for one in self.pictures if not one.is_used
        )
        counts = [
            f"{n:,} {f'in {group}' if group else 'with no class'}" for group, n in groups.items()
        ]
        left_out = [f"Pictures left out: {words.some(counts)}."] if counts else []
        return " ".join((text, *self.notes[:3], *left_out))


def _skipped(one: Picture) -> Skipped:
    kind = Unlabelled if one.left_out in ("", NOT_A_CLASS, _BESIDE_SPLITS) else Skipped
    return kind(str(one.entry), one.left_out or one.no_label)


def sort_pictures(
    listing: FileListing, reading: Reading, folders_title: str = "the folders"
) -> tuple[list[Picture], list[Skipped], ReadingReport]:
    """The files to decode, in the order of the set, and the pictures that are left out."""
    sorting = _Sorting(listing, reading)
    pictures, sources = sorting.pictures, sorting.sources
    classes_from = sorting.label(folders_title)
    sorting.consult_other_tables()
    folders, doubts = apply_roles(pictures, sorting.tree, sorting.level + 1, dict(reading.roles))
    used = [one for one in pictures if one.is_used]
    skipped = [_skipped(one) for one in pictures if not one.is_used]
    if not used:
        raise BadFileError(
            f"none of its pictures can be used. {skipped[0].path}: {skipped[0].reason}"
        )
    sorting.check(used)
    report = ReadingReport(
        sorting.sentence(classes_from, used),
        sources.chosen,
        sources.offered(),
        folders,
        (*sorting.doubts, *doubts),
    )
    used += sorting.other_files(used)
    return sorted(used, key=lambda one: (one.part, one.entry.segments)), skipped, report
