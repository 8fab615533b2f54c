"""A confusion matrix's cells as sentences."""

from collections.abc import Sequence

from linviz.learn.base.arrays import Ints


def cell_title(classes: Sequence[str], true: int, column: int) -> str:
    """The column after the last class stands for all the images of the row's class."""
    if column == len(classes):
        return classes[true]
    if column == true:
        return f"{classes[true]}, classified correctly"
    return f"{classes[true]} taken for {classes[column]}"


def cell_in_words(classes: Sequence[str], counts: Ints, true: int, column: int) -> str:
    title, total = cell_title(classes, true, column), int(counts[true].sum())
    if not total:
        return f"{title}: the class has no validation image"
    whole_row = column == len(classes)
    count = int(counts[true, true if whole_row else column])
    images = f"image{'s' * (total != 1)}{' right' * whole_row}"
    return f"{title}: {count:,} of {total:,} {images} ({count / total:.0%})"
