"""The places that a set's classes could come from, and the choice among them."""

import os

from linviz.files.readers.layouts import columns, folder_labels, name_labels, tables, words
from linviz.files.readers.layouts.columns import DETAIL, FOLDER, ONE_HOT, Sheet
from linviz.files.readers.layouts.finder import Finder
from linviz.files.readers.layouts.pictures import Picture
from linviz.files.readers.layouts.records import SUFFIXES
from linviz.files.readers.layouts.tree import Tree
from linviz.files.readers.listing import FileEntry, FileListing, file_entry, printable
from linviz.files.safety import BadFileError, reading
from linviz.learn.data.dataset import TRAIN, Skipped
from linviz.learn.data.reading import LabelSource

FOLDERS, NAMES = "folders", "names"
_MOST_COLUMNS = 40


def _table_entry(listing: FileListing, path: str) -> FileEntry:
    written = path.replace("\\", "/").removeprefix("./")
    found = [e for e in listing.entries if path == e.path or written == str(e)]
    if not found and os.path.isabs(path) and os.path.isfile(path):
        return file_entry(path, (printable(os.path.basename(path)),))
    found = found or [e for e in listing.entries if str(e).endswith(f"/{written}")]
    if len(found) != 1:
        raise BadFileError(f"it has {'more than one' if found else 'no'} table {path}")
    return found[0]


def column_title(sheet: Sheet, column: str) -> str:
    if column == FOLDER:
        return f"the folders of the pictures listed in {sheet.title}"
    if column == ONE_HOT:
        return f"the columns of 0 and 1 in {sheet.title}"
    return f"{column if column.startswith('column ') else f'the column {column}'} of {sheet.title}"


class Sources:
    """What the folders, the file names and the tables offer, and which of it is `chosen`."""

    def __init__(
        self, listing: FileListing, pictures: list[Picture], tree: Tree, asked: LabelSource
    ) -> None:
        self._asked = asked
        self.levels = folder_labels.levels(pictures, tree)
        self.names = name_labels.choices(pictures)
        self.unreadable: list[Skipped] = []
        self.sheets: list[Sheet] = []
        self._asked_sheet: Sheet | None = None
        self._find_sheets(listing, pictures)
        self.sheet: Sheet | None = None
        """The one that is chosen, if the classes come from a table."""
        self.chosen = self._choose()

    def _find_sheets(self, listing: FileListing, pictures: list[Picture]) -> None:
        is_asked = self._asked.labels not in ("", FOLDERS, NAMES)
        if not is_asked and not any(entry.name.endswith(SUFFIXES) for entry in listing.entries):
            return
        finder, entries, first = Finder(pictures), listing.entries, []
        if is_asked:
            entry = _table_entry(listing, self._asked.labels)
            with reading(entry):
                if (table := tables.read_table(entry, finder)) is None:
                    raise BadFileError("none of its columns names the pictures")
            entries, first = [other for other in entries if other is not entry], [table]
        found, self.unreadable = tables.find_tables(entries, finder)
        found = [table for table in found if not all(one.left_out for one in table.pictures)]
        found.sort(key=lambda table: (table.part is None, table.part))
        self.sheets = columns.join(first + found, keep_first=is_asked)
        self._asked_sheet = self.sheets[0] if is_asked else None
        self.sheets.sort(key=lambda sheet: _promise(sheet, listing.chosen), reverse=True)

    def _source(self, sheet: Sheet, column: str) -> LabelSource:
        return LabelSource(self._asked.labels if sheet is self._asked_sheet else sheet.path, column)

    def _use(self, sheet: Sheet, column: str) -> LabelSource:
        self.sheet = sheet
        return self._source(sheet, column)

    def _asked_column(self) -> LabelSource:
        sheets = [self._asked_sheet] if self._asked_sheet else self.sheets
        wanted = self._asked.column.strip()
        if not wanted:
            if not sheets[0].candidates:
                raise BadFileError(
                    f"no column of {sheets[0].title} looks like classes. Use --label-column"
                )
            return self._use(sheets[0], sheets[0].candidates[0])
        for sheet in sheets:
            for name in sorted(sheet.columns, key=lambda name: name != wanted):
                if wanted.casefold() in (name.casefold(), name.removeprefix("column ")):
                    return self._use(sheet, name)
        if not sheets:
            raise BadFileError(f"no table names its pictures, so it has no column {wanted}")
        others = words.some((name for sheet in sheets for name in sheet.columns), 12)
        raise BadFileError(f"{sheets[0].title} has no column {wanted} to use, only {others}")

    def _choose(self) -> LabelSource:
        asked, level = self._asked, folder_labels.class_level(self.levels)
        if asked.labels == NAMES:
            if asked.level is not None and asked.level not in self.names:
                raise BadFileError("its file names no longer give the classes that were chosen")
            piece = next(iter(self.names), None) if asked.level is None else asked.level
            return LabelSource(NAMES, level=piece)
        if asked.labels == FOLDERS:
            if asked.level and asked.level not in self.levels:
                raise BadFileError("it no longer has the folders that were chosen as its classes")
            if asked.level is not None:
                level = asked.level
        elif asked.labels or asked.column:
            return self._asked_column()
        elif level is None and (source := self._without_folders()):
            return source
        return LabelSource(FOLDERS, level=next(iter(self.levels), 0) if level is None else level)

    def _without_folders(self) -> LabelSource | None:
        """A table comes before file names, unless they are clear and the table is not."""
        sheet = next((own for own in self.sheets if set(own.candidates) - {FOLDER}), None)
        has_names = None in self.names
        if sheet:
            best = sheet.candidates[0]
            is_vague = sheet.rivals() or sheet.rank(best) == DETAIL
            if not (has_names and is_vague):
                return self._use(sheet, best)
        return LabelSource(NAMES) if has_names else None

    def offered(self) -> tuple[tuple[str, LabelSource], ...]:
        """Every plausible source with its title, and the chosen one in any case."""
        titles = {
            LabelSource(FOLDERS, level=level): f"Folders: {words.some(own)}"
            for level, own in self.levels.items()
        } or {LabelSource(FOLDERS, level=0): "Folders: a single class"}
        for piece, own in self.names.items():
            titles[LabelSource(NAMES, level=piece)] = f"File names: {words.some(own)}"
        for sheet in self.sheets:
            chosen = [self.chosen.column] if sheet is self.sheet else []
            for column in sheet.candidates[:_MOST_COLUMNS] + chosen:
                title = column_title(sheet, column).removeprefix("the ")
                titles[self._source(sheet, column)] = title[0].upper() + title[1:]
        titles.setdefault(self.chosen, "File names" if self.chosen.labels == NAMES else "Folders")
        return tuple((title, source) for source, title in titles.items())


def _promise(sheet: Sheet, opened: str) -> tuple[bool, bool, int, bool, int]:
    """Orders the sheets. `opened` is the name of the file that the user opened, if any."""
    return (
        bool(set(sheet.candidates) - {FOLDER}),
        any(table.entry.name == opened and table.part in (None, TRAIN) for table in sheet.tables),
        max(map(sheet.rank, sheet.candidates), default=DETAIL),
        len(set(sheet.parts)) > 1,
        len(sheet.pictures),
    )
