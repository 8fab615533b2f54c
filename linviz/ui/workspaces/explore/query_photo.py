"""The query as a photo: sharp with its changes in a tile, and as it was in the viewer."""

from linviz.learn.base.arrays import Bytes
from linviz.learn.data.changes import Changes
from linviz.state.photos import Photo, PhotosState, photo_of
from linviz.state.query import Query
from linviz.ui.widgets.tiles import Tile


def query_tile(photos: PhotosState, query: Query, changes: Changes, caption: str) -> Tile:
    """Its `picture`, whose numbers can be read off, is what the classifier sees."""
    subject, dataset = query.subject, query.problem.dataset
    source = subject.file if subject.index is None else subject.index
    if source is None:
        return Tile(changes.apply(subject.original), caption)

    def changed(pixels: Bytes) -> Bytes:
        return changes.scaled(pixels.shape[1] / subject.original.shape[1]).apply(pixels)

    def sharp(side: int) -> Bytes | None:
        pixels = photos.sharp(dataset, source, side)
        return changed(pixels) if changes and pixels is not None else pixels

    seen = photos.copy(dataset, source, photos.input_side) if photos.input_side else None
    return Tile(changed(subject.original if seen is None else seen), caption, sharp=sharp)


def query_photo(query: Query) -> Photo:
    subject, dataset = query.subject, query.problem.dataset
    if subject.index is not None:
        return photo_of(dataset, subject.index)
    file = subject.file
    read = None if file is None else lambda _: file
    return Photo(subject.name, subject.original, read, scale=dataset.reading.scale)
