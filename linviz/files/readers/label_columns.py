"""Choosing the column that holds the labels, for tables of pixels and for Parquet."""

from collections.abc import Sequence

from linviz.files.readers.sentences import listed
from linviz.files.safety import BadFileError
from linviz.learn.data.reading import Doubt, LabelSource, ReadingReport


def _quoted(names: Sequence[str]) -> str:
    return listed([f"'{name[:40]}'" for name in names], 6)


def named_column(names: Sequence[str], wanted: str) -> int:
    """The position of the column that the user has named, in any letter case."""
    folded = [name.strip().casefold() for name in names]
    if wanted in names:
        return names.index(wanted)
    if wanted.strip().casefold() in folded:
        return folded.index(wanted.strip().casefold())
    others = f". It has {_quoted(names)}" if names else ""
    raise BadFileError(f"it has no column '{wanted}' that could hold labels{others}")


def column_report(candidates: Sequence[str], used: str, guessed: bool) -> ReadingReport:
    which = "which of the columns" if len(candidates) > 1 else "that the column"
    doubt = Doubt(
        "label column",
        f"It is not clear {which} {_quoted(candidates)} holds the labels.",
        "Name it with --label-column.",
    )
    return ReadingReport(
        f"Classes come from the column '{used}'.",
        LabelSource(column=used),
        tuple((f"The column '{name}'", LabelSource(column=name)) for name in candidates),
        doubts=(doubt,) if guessed else (),
    )
