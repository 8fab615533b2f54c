"""Telling a folder of pictures that have no classes from a data set, without decoding any."""

from contextlib import ExitStack
from pathlib import Path

from linviz.files.readers import photos
from linviz.files.readers.layouts import sample_zips, sorting
from linviz.files.readers.locating import locate
from linviz.learn.base.work import Report
from linviz.learn.data.reading import Reading

_NO_CLASSES = ("single class", "vague names")
"""The kinds of doubt that pictures without labels raise."""


def holds_only_unlabelled(path: Path, report: Report) -> bool:
    """Whether neither folders, nor a table, nor the names give classes to a folder or a zip."""
    try:
        if path.is_dir() and sum(p.is_dir() and p.name[0] != "." for p in path.iterdir()) > 1:
            return False  # A quick answer for most sets.
        with ExitStack() as stack:
            listing, (reader, _) = locate(path, Reading(), stack, report)
            if reader is not photos.READER:
                return False
            how = sorting.sort_pictures(sample_zips.unpacked(listing, stack), Reading())[2]
    except Exception:  # Opening it as a set will say what is wrong with it.
        return False
    return any(doubt.kind in _NO_CLASSES for doubt in how.doubts)
