"""A folder with a zip of pictures for each class, as Teachable Machine saves its samples."""

import re
from contextlib import ExitStack
from dataclasses import replace

from linviz.files import limits
from linviz.files.readers.layouts.pictures import is_picture
from linviz.files.readers.listing import FileEntry, FileListing, zip_members
from linviz.files.safety import reading

_ENDING = re.compile(r"(-samples( ?\(\d+\))?)?\.zip$", re.IGNORECASE)


def is_zip(entry: FileEntry) -> bool:
    return entry.name.endswith(".zip")


def are_samples(entries: list[FileEntry]) -> bool:
    """Whether there are zips with Teachable Machine's names, and no folders of pictures."""
    named = sum(is_zip(entry) and "-samples" in entry.name for entry in entries)
    return named > 1 and len({entry.segments[:-1] for entry in entries if is_picture(entry)}) < 2


def hold_the_pictures(listing: FileListing) -> bool:
    return are_samples(listing.entries) or not any(map(is_picture, listing.entries))


def members(entry: FileEntry, stack: ExitStack) -> list[FileEntry]:
    """A zip's files, as if a folder stood in its place."""
    folder = (*entry.segments[:-1], _ENDING.sub("", entry.segments[-1]))
    with reading(entry):
        return [
            replace(own, segments=(*folder, *own.segments)) for own in zip_members(entry, stack)
        ]


def unpacked(listing: FileListing, stack: ExitStack) -> FileListing:
    """The listing with a folder in place of each zip, if the zips are what holds the pictures."""
    if not hold_the_pictures(listing):
        return listing
    entries = [entry for entry in listing.entries if not is_zip(entry)]
    for entry in filter(is_zip, listing.entries):
        entries += members(entry, stack)
        limits.check_amount(len(entries), 0)
    return replace(listing, entries=sorted(entries, key=lambda entry: entry.segments))
