"""Each class's row of W as a picture, with the selected image's score under it."""

from linviz.learn.base.arrays import Bytes
from linviz.learn.evaluate import explain
from linviz.learn.evaluate.classifiers import Trained
from linviz.learn.features.patches import Patches
from linviz.learn.linear import predict
from linviz.learn.losses import probabilities
from linviz.render.pictures import CHANNELS, GREYS, SIGNED
from linviz.state.session import Session
from linviz.ui.widgets.controls import Choice
from linviz.ui.widgets.formula import number
from linviz.ui.widgets.keys import ColourKey
from linviz.ui.widgets.layouts import Flow
from linviz.ui.widgets.tiles import Tile, Tiles
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.rewind import Rewind
from linviz.ui.workspaces.common.wording import no_data

_SIGNS = ("against", "for")
_COLOUR_TIP = (
    "Mid-grey is a weight of zero. A template is red where red raises the class's score, and cyan "
    "where red lowers it; likewise green with magenta, and blue with yellow. "
    "Each template has its own scale."
)


class TemplatesPane(Pane):
    exports = ("animation", "weights")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Templates")
        self._view = "weights"
        tip = "The weights, the average image of each class, or what each pixel adds to each score."
        self.views = Choice("Template view", tip, self._show_view, 150)
        self.tiles = Tiles("Templates", "One picture for each class.", least=48)
        self.tiles.setObjectName("tour:templates")
        self.rewind, self.key = Rewind(session.training), ColourKey()
        self.build([self.views], (self.tiles, 1), Flow(self.rewind, self.key))
        self.watch(session.training.model_changed, session.query.changed)
        self.watch(session.data.changed, session.data.warmed)

    def delay(self) -> int:
        """A new query's neighbours come first."""
        return 25 * self.session.query.searching.busy

    def _show_view(self, view: str) -> None:
        self._view = view
        self.invalidate()

    def refresh(self) -> None:
        training, problem = self.session.training, self.session.data.problem
        shown, query = training.shown, self.session.query.query
        kind = shown.run.representation if shown else None
        views = {"weights": "Weights"}
        if problem:
            views |= {"means": "Class means", "products": f"Weight × {problem.representation.unit}"}
        if isinstance(kind, Patches):
            views["dictionary"] = "Patch dictionary"
        self._view = self._view if self._view in views else "weights"
        self.views.offer(views, self._view)
        self.rewind.refresh()
        self.tiles.lines, self.tiles.least = (0, 24) if self._view == "dictionary" else (2, 48)
        chain = None
        if training.usable and shown and query:
            chain = explain.follow(shown.model, shown.run.scaler, query.vector)
        pictures, caption = self._pictures(shown, chain)
        if pictures is None:
            self.subtitle.say("")
            self.tiles.show_cells(0, caption)
        elif self._view == "dictionary":
            self.subtitle.say(caption)
            self.tiles.show_tiles(len(pictures), lambda at: Tile(pictures[at]))
        else:
            self._show(pictures, caption, shown, chain)

    def _pictures(
        self, shown: Trained | None, chain: explain.Chain | None
    ) -> tuple[Bytes | None, str]:
        """With what they show, or else with why there are none."""
        problem = self.session.data.problem
        self.key.setVisible(shown is not None and self._view in ("weights", "products"))
        if self._view == "means" and problem:
            if not problem.has_class_means:
                return None, "Averaging the classes…"
            return problem.class_means(), "the average training image of each class"  # type: ignore[return-value]
        if shown is None:
            return None, self.session.training.obstacle if problem else no_data(self.session)
        kind = shown.run.representation
        if self._view == "dictionary" and isinstance(kind, Patches):
            return kind.dictionary, f"the {len(kind.dictionary):,} patches that k-means found"
        if self._view == "products" and chain:
            self.key.show_ramp(SIGNED, _SIGNS, "What each place adds to the score, on one scale.")
            return kind.draw_amounts(chain.products), "where each score comes from"
        if kind.name != "pixels":
            self.key.show_ramp(GREYS if any(kind.key) else None, kind.key, "Brighter is stronger.")
        elif kind.shape[2] == 3:
            self.key.show_ramp(CHANNELS, _SIGNS, _COLOUR_TIP)
        else:
            self.key.show_ramp(
                SIGNED, _SIGNS, "Whether brightness there lowers or raises the score."
            )
        untrained = self.session.training.run is None
        caption = "untrained weights: press Train" if untrained else kind.caption
        return kind.draw_weights(shown.model.weights), caption

    def _show(
        self, pictures: Bytes, caption: str, shown: Trained | None, chain: explain.Chain | None
    ) -> None:
        card, query = self.session.data.card, self.session.query.query
        assert card is not None
        classes = card.classes
        if chain is None or shown is None or query is None:
            self.subtitle.say(caption)
            self.tiles.show_tiles(len(pictures), lambda at: Tile(pictures[at], classes[at]))
            return
        scores, softmax = chain.scores, shown.run.settings.loss == "softmax"
        chances, top, true = probabilities(scores), int(predict(scores)), query.subject.label
        shares = chances if softmax else explain.between_extremes(scores)
        self.subtitle.say(
            f"{caption}; bars: the query's {'probabilities' if softmax else 'scores'}"
        )

        def tile(at: int) -> Tile:
            verdict = "" if at != top or true is None else "good" if top == true else "bad"
            role = ", the true class" * (at == true) + ", predicted" * (at == top)
            return Tile(
                pictures[at],
                classes[at],
                f"{chances[at]:.0%}" if softmax else number(scores[at]),
                verdict if shown.run is self.session.training.run else "",
                float(shares[at]),
                strong=at == true,
                tip=f"{classes[at]}{role}\nScore {number(scores[at], 3)}",
            )

        self.tiles.show_tiles(len(pictures), tile)
