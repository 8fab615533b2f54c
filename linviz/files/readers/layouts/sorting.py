"""Choosing where the classes come from, and reporting what was done."""

from linviz.files.readers.layouts import checks, extras, folder_labels, name_labels, words
from linviz.files.readers.layouts.pictures import Picture, by_folder, is_picture
from linviz.files.readers.layouts.roles import apply_roles
from linviz.files.readers.layouts.tree import Tree
from linviz.files.readers.listing import FileListing
from linviz.files.safety import BadFileError
from linviz.learn.data.dataset import Skipped
from linviz.learn.data.reading import LabelSource, Reading, ReadingReport


def sort_pictures(
    listing: FileListing, reading: Reading
) -> tuple[list[Picture], list[Skipped], ReadingReport]:
    pictures = [Picture(entry) for entry in listing.entries if is_picture(entry)]
    folders = by_folder(pictures)
    extras.leave_out_masks(folders)
    extras.leave_out_copies(folders)
    examples = [one for one in pictures if not one.left_out]
    tree = Tree({one.folder for one in examples})
    for one in pictures:
        place = tree.place(one.folder)
        one.part = place.part
        if place.beside_splits:
            one.leave_out(place.beside_splits, "it is not in a train, val or test folder")
    levels = folder_labels.levels(examples, tree)
    names = name_labels.choices(examples)
    level = folder_labels.class_level(levels)
    source = reading.source
    if source.labels == "names" or (not source.labels and level is None and None in names):
        source = LabelSource("names", level=source.level)
        name_labels.label(pictures, source.level)
    else:
        source = LabelSource(
            "folders", level=source.level if source.level is not None else level or 0
        )
        folder_labels.label(pictures, tree, source.level or 0, listing.name)
    listed, doubts = apply_roles(pictures, tree, (source.level or 0) + 1, dict(reading.roles))
    used = [one for one in pictures if one.is_used]
    if not used:
        raise BadFileError("none of its pictures has a class")
    accept = f"To read it so all the same, add --labels {source.labels}."
    doubts += checks.class_doubts(used, accept) + checks.left_out_doubts(pictures, tree, accept)
    if source.labels == "folders":
        doubts += folder_labels.doubts(used, tree, source.level or 0)
        for entry in listing.entries:
            place = tree.place(entry.segments[:-1])
            if not is_picture(entry) and place.levels and not place.beside_splits:
                used.append(Picture(entry, place.part, place.name(0)))
    sources = [
        (f"Folders: {words.some(own)}", LabelSource("folders", level=n))
        for n, own in (levels or {0: {used[0].label}}).items()
    ]
    sources += [
        (f"File names: {words.some(own)}", LabelSource("names", level=n))
        for n, own in names.items()
    ]
    skipped = [
        Skipped(str(one.entry), one.left_out or one.no_label) for one in pictures if not one.is_used
    ]
    sentence = (
        f"The classes come from the {'folders' if source.labels == 'folders' else 'file names'}."
    )
    used.sort(key=lambda one: (one.part, one.entry.segments))
    return used, skipped, ReadingReport(sentence, source, tuple(sources), listed, tuple(doubts))
