"""The model's templates as pictures, with the selected image's score under each."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from linviz.learn.base.arrays import Bytes
from linviz.learn.evaluate.predictions import Trained
from linviz.learn.features.patches import Patches
from linviz.learn.features.pretrained import Pretrained
from linviz.learn.registry.representations import kind_of
from linviz.render.features import draw_contributions, draw_dictionary, draw_templates
from linviz.render.pictures import HEAT, SIGNED
from linviz.state.session import Session
from linviz.state.units import Units
from linviz.ui.figures.figure import Figure
from linviz.ui.widgets.controls import Choice
from linviz.ui.widgets.formula import number
from linviz.ui.widgets.kept import kept
from linviz.ui.widgets.keys import ColourKey
from linviz.ui.widgets.layouts import Flow, row
from linviz.ui.widgets.tiles import Tile, Tiles
from linviz.ui.widgets.unit_grid import Heading
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.rewind import Rewind
from linviz.ui.workspaces.common.template_key import SIGNS, template_key
from linviz.ui.workspaces.common.wording import STRONGEST_UNITS, count_of, no_data
from linviz.ui.workspaces.explore.evidence import MAP_TIP, EvidenceView
from linviz.ui.workspaces.explore.leaders import LeadersView
from linviz.ui.workspaces.explore.templates_figure import templates_figure
from linviz.ui.workspaces.explore.units import UnitsView


class TemplatesPane(Pane):
    exports = ("animation", "weights")

    def __init__(self, session: Session, tool: QWidget) -> None:
        super().__init__(session, "Templates")
        self._view = "weights"
        tip = "The weights, the average image of each class, or what each pixel adds to each score."
        self.views = kept("templates.view", Choice("Template view", tip, self._show_view, 150))
        self.tiles = Tiles("Templates", "One picture for each class.", least=48)
        self.tiles.setObjectName("tour:templates")
        self.rewind, self.key = Rewind(session.training), ColourKey()
        self.units = UnitsView(session)
        self.units.hide()
        self.evidence = EvidenceView(session)
        self.leaders = LeadersView(self._reveal)
        views = self.tiles, self.units, self.evidence
        self.build(
            [tool, self.views],
            (row((self.leaders, 1), *((view, 1) for view in views), gap=10), 1),
            Flow(self.evidence.classes, self.rewind, self.key),
        )
        self._offer_evidence(False)
        self.watch(session.units.changed, session.evidence.changed)
        self.watch(session.query_scores.changed, session.data.changed, session.data.warmed)

    def delay(self) -> int:
        """Waits for a new query's neighbours, so that those are drawn first."""
        return 25 * self.session.query.searching.busy

    def _show_view(self, view: str) -> None:
        self._view = view
        self.invalidate()

    def _reveal(self, label: int) -> None:
        """Scrolls to a class in the view that shows."""
        if self.tiles.isVisible():
            self.tiles.reveal(label)
        elif self.evidence.isVisible():
            self.evidence.grid.reveal_class(label)
        elif len(group := self.units.grid.groups[label]):
            self.units.grid.reveal(group[0])

    def _show_leaders(self, headings: Sequence[Heading], pictures: Bytes | None = None) -> None:
        forward, query = self.session.query_scores.forward, self.session.query.query
        if forward is None or query is None or self.session.training.run is None:
            self.leaders.hide()
        else:
            self.leaders.show_leaders(forward.scores, query.subject.label, headings, pictures)

    def refresh(self) -> None:
        shown, problem = self.session.training.shown, self.session.data.problem
        network = shown is not None and shown.run.settings.model_kind.has_hidden_units
        views = {"weights": "Hidden units" if network else "Weights"}
        if network and problem:
            views["firing"] = "Units that fire"
        if problem:
            unit = kind_of(problem.representation).unit
            views |= {"means": "Class means", "products": f"Weight × {unit}"}
        if shown and isinstance(shown.run.representation, Patches):
            views["dictionary"] = "Patch dictionary"
        pretrained = shown is not None and isinstance(shown.run.representation, Pretrained)
        if pretrained:
            views = {"weights": "Best images"} | ({"means": "Class means"} if problem else {})
        self._view = self._view if self._view in views else "weights"
        self.views.offer(views, self._view)
        self.rewind.refresh()
        of_model = self._view in ("weights", "firing")
        units = self.session.units.current if of_model and not pretrained else None
        evidence = of_model and pretrained and self.session.training.usable is not None
        self.tiles.setVisible(units is None and not evidence)
        self.units.setVisible(units is not None)
        self._offer_evidence(evidence)
        if shown and evidence:
            self._show_evidence(shown)
            return
        if shown and units:
            self._show_units(shown, units)
            return
        self.tiles.lines, self.tiles.least = (0, 24) if self._view == "dictionary" else (2, 48)
        pictures, caption = self._pictures(shown)
        if pictures is None or self._view == "dictionary":
            self.leaders.hide()
        if pictures is None:
            self.subtitle.say("")
            self.tiles.show_cells(0, caption)
        elif self._view == "dictionary":
            self.subtitle.say(caption)
            self.tiles.show_tiles(len(pictures), lambda at: Tile(pictures[at]))
        else:
            self._show_classes(pictures, caption, shown)

    def figure(self) -> Figure:
        return templates_figure(self, self._view)

    def _pictures(self, shown: Trained | None) -> tuple[Bytes | None, str]:
        """The pictures and their caption, or None and the reason why there are none."""
        problem = self.session.data.problem
        self.key.setVisible(shown is not None and self._view in ("weights", "products"))
        if self._view == "means" and problem:
            if not problem.has_class_means:
                return None, "Averaging the classes…"
            return problem.class_means(), "the average training image of each class"  # type: ignore[return-value]
        if shown is None:
            return None, self.session.training.obstacle if problem else no_data(self.session)
        features = shown.run.representation
        if isinstance(features, Pretrained):
            self.key.hide()
            return None, "This run's best images show once its images and features are open."
        if self._view == "dictionary" and isinstance(features, Patches):
            caption = f"the {len(features.centroids):,} patches that k-means found"
            return draw_dictionary(features), caption
        if self._view == "products" and (forward := self.session.query_scores.forward):
            self.key.show_ramp(SIGNED, SIGNS, "What each place adds to the score, on one scale.")
            return draw_contributions(features, forward.products), "where each score comes from"
        key = template_key(features)
        self.key.show_ramp(key.ramp, key.ends, key.note)
        untrained = self.session.training.run is None
        caption = "untrained weights: press Train" if untrained else key.caption
        if shown.run.settings.model_kind.has_hidden_units:
            caption = STRONGEST_UNITS
        return draw_templates(features, shown.model.class_templates), caption

    def _offer_evidence(self, offered: bool) -> None:
        self.evidence.setVisible(offered)
        self.evidence.classes.setVisible(offered)

    def _show_evidence(self, shown: Trained) -> None:
        self.key.setVisible(True)
        self.key.show_ramp(HEAT, ("no evidence", "much"), MAP_TIP)
        headings = self._headings(shown.run.classes, shown, "")
        self.evidence.show_evidence(headings)
        self._show_leaders(headings)
        lead = "untrained: press Train. " * (self.session.training.run is None)
        self.subtitle.say(f"{lead}DINOv2 learned from 142 million other pictures")

    def _show_units(self, shown: Trained, units: Units) -> None:
        training, key = (
            self.session.training,
            template_key(shown.run.representation, "the unit's activity"),
        )
        self.key.setVisible(True)
        self.key.show_ramp(key.ramp, key.ends, key.note)
        caption = "units by class"
        if training.run is None:
            caption = "untrained units: press Train"
        elif training.position is not None:
            caption = "units in the places that they reach later"
        headings = self._headings(shown.run.classes, shown, caption)
        if self.session.query_scores.forward is None:
            counts = (count_of(len(group), "unit") for group in units.groups)
            headings = [replace(h, detail=n) for h, n in zip(headings, counts, strict=True)]
        self.units.show_units(shown.run, units, headings, fade=self._view == "firing")
        self._show_leaders(headings)

    def _show_classes(self, pictures: Bytes, caption: str, shown: Trained | None) -> None:
        card = self.session.data.card
        assert card is not None
        classes = shown.run.classes if shown and self._view != "means" else card.classes
        headings = self._headings(classes, shown, caption)
        tiles = [
            Tile(picture, h.name, h.detail, h.tone, h.share, h.strong, h.tip)
            for picture, h in zip(pictures, headings, strict=False)
        ]
        self.tiles.show_tiles(len(tiles), tiles.__getitem__)
        self._show_leaders(headings, pictures)

    def _headings(
        self, classes: Sequence[str], shown: Trained | None, caption: str
    ) -> list[Heading]:
        """Each class with the query's probability or score. The subtitle says which it is."""
        forward, query = self.session.query_scores.forward, self.session.query.query
        if forward is None or shown is None or query is None:
            self.subtitle.say(caption)
            return [Heading(name, tip=name) for name in classes]
        scores, top, true = forward.scores, forward.predicted, query.subject.label
        as_probabilities = shown.run.settings.loss_kind.gives_probabilities
        shares = forward.probabilities if as_probabilities else forward.relative_scores
        bars = "probabilities" if as_probabilities else "scores"
        self.subtitle.say(f"{caption}; bars: the query's {bars}")

        def heading(at: int) -> Heading:
            tone = "" if at != top or true is None else "good" if top == true else "bad"
            role = ", the true class" * (at == true) + ", predicted" * (at == top)
            return Heading(
                classes[at],
                f"{shares[at]:.0%}" if as_probabilities else number(scores[at]),
                tone if shown.run is self.session.training.run else "",
                float(shares[at]),
                strong=at == true,
                tip=f"{classes[at]}{role}\nScore {number(scores[at], 3)}",
            )

        return [heading(at) for at in range(len(classes))]
