"""Listing, deleting and tidying the drafts."""

from contextlib import suppress
from dataclasses import dataclass

from linviz.files.experiments.archive import revision_at
from linviz.files.experiments.drafts import Drafts, DraftSummary
from linviz.files.safety import clear_partial_files
from linviz.learn.base.errors import LinvizError
from linviz.state.documents.locks import Locks

_SPARE_COPIES = 3
"""So many drafts that merely repeat a saved file are kept, to spare writing them again."""


@dataclass(frozen=True, eq=False)
class ListedDraft:
    summary: DraftSummary
    size: int


def list_drafts(drafts: Drafts) -> list[ListedDraft]:
    return [ListedDraft(s, drafts.size(s.document.id)) for s in drafts.summaries()]


def delete_draft(drafts: Drafts, id: str) -> None:
    locks = Locks(drafts.folder)
    if not locks.acquire(id):
        raise LinvizError("That work is open in another window. Open something else there first.")
    try:
        drafts.delete(id)
    finally:
        locks.release()


def tidy(drafts: Drafts) -> None:
    """Remove what crashes have left half-written, and old drafts that hold nothing of their own."""
    if drafts.folder is None:
        return
    clear_partial_files(drafts.folder)
    summaries = drafts.summaries()
    copies = [
        document.id
        for document in (summary.document for summary in summaries)
        if not (document.modified or document.places)
        and revision_at(document.path) == document.revision
    ]
    half_written = drafts.ids() - {summary.document.id for summary in summaries}
    for id in (*copies[_SPARE_COPIES:], *(id for id in half_written if not drafts.summary(id))):
        with suppress(LinvizError):
            delete_draft(drafts, id)
