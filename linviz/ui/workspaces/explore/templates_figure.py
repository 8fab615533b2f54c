"""The figure of the Templates pane, in each of its views."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from linviz.learn.evaluate.ranking import TOP
from linviz.render.pictures import HEAT, SIGNED
from linviz.ui.figures.figure import Figure, NoFigureError
from linviz.ui.figures.key import Entry, Ramp, Swatch
from linviz.ui.figures.pictures import gallery
from linviz.ui.widgets import paint
from linviz.ui.widgets.unit_grid import Heading
from linviz.ui.workspaces.common.template_key import SIGNS, template_key

if TYPE_CHECKING:
    from linviz.ui.workspaces.explore.templates import TemplatesPane


def templates_figure(pane: "TemplatesPane", view: str) -> Figure:
    session, caption = pane.session, pane.subtitle.text()
    shown, forward = session.training.shown, session.query_scores.forward
    caption = caption.partition("; bars")[0].replace(": press Train", "")
    key: list[Entry] = []
    scored = ""
    if shown and forward and (query := session.query.query) and view != "dictionary":
        true, loss = query.subject.label, shown.run.settings.loss_kind
        name = query.subject.name if true is None else query.problem.classes[true]
        numbers = "probability" if loss.gives_probabilities else "score"
        scored = f"With each class is its {numbers} for the query ({name}). "
        if not pane.leaders.isHidden():
            leaders = (shown.run.classes[at] for at in list(pane.leaders.ranks)[:TOP])
            scored += f"The highest are {', '.join(leaders)}. "
        if true is not None and session.training.run:
            right = forward.predicted == true
            tone, words = (
                ("good", "predicted, and right") if right else ("bad", "predicted, but wrong")
            )
            key.append(Swatch(words, tone, paint.MARKS[tone]))
    subtitle = pane.about(caption, run=view != "means" or bool(scored))
    if not pane.evidence.isHidden():
        body = pane.evidence.body(_titles(pane.evidence.grid.headings))
        key.append(Ramp(HEAT, ("no evidence", "much")))
        note = f"{scored}A ✗ under an image gives its label, where that is another class."
        return Figure(
            "The training images that each class scores highest", subtitle, body, key, note
        )
    if shown and not pane.units.isHidden():
        own = template_key(shown.run.representation, "the unit's activity")
        body = pane.units.body(_titles(pane.units.grid.headings))
        note = f"{pane.units.account.text().rstrip('.')}. {scored}{own.note}"
        return Figure("Hidden units", subtitle, body, [*own.entries, *key], note)
    if not pane.tiles.count:
        raise NoFigureError(pane.title, pane.tiles.message)
    title, note = pane.title if view == "weights" else pane.views.currentText(), ""
    if view == "products" and forward:
        key.insert(0, Ramp(SIGNED, SIGNS))
        note = "What each place adds to the score, on one scale."
    elif shown and view in ("weights", "products"):
        own = template_key(shown.run.representation)
        key, note = [*own.entries, *key], own.note
    tiles = [pane.tiles.tile(at) for at in range(pane.tiles.count)]
    return Figure(
        title, subtitle, gallery(tiles, 24 if view == "dictionary" else 50), key, scored + note
    )


def _titles(headings: Sequence[Heading]) -> list[str]:
    return [f"{paint.MARKS.get(h.tone, '')} {h.name}\n{h.detail}".strip() for h in headings]
