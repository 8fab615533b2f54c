"""The settings of the next run, and the runs so far."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from linviz.learn.registry.choices import PREPROCESSINGS
from linviz.learn.registry.models import MODELS
from linviz.learn.runs.presets import smooth_recipe
from linviz.learn.runs.settings import (
    LARGEST,
    MAX_HIDDEN,
    MIN_HIDDEN,
    SMALLEST_RATE,
    Settings,
    course_recipe,
)
from linviz.state.session import Session
from linviz.ui.widgets import theme
from linviz.ui.widgets.controls import Choice, Segments, button, checkbox, label
from linviz.ui.widgets.layouts import column, group, scrolling
from linviz.ui.widgets.numbers import NumberField, decades
from linviz.ui.workspaces.common.pane import Pane
from linviz.ui.workspaces.common.run_list import RunList
from linviz.ui.workspaces.common.wording import LOSS_OPTIONS, REG_TIP

_EPOCHS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 300)
_HIDDEN = (MIN_HIDDEN, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, MAX_HIDDEN)
_MODELS = {
    name: (kind.title, f"{kind.tooltip}\ns = {kind.formula}") for name, kind in MODELS.items()
}
_FIELDS = {  # The name, the tooltip, and what kind of number it is.
    "hidden": (
        "Hidden units",
        f"How many templates the network learns, from {MIN_HIDDEN} to {MAX_HIDDEN}.",
        "slider whole",
    ),
    "reg": ("Penalty λ", REG_TIP, "automatic slider"),
    "lr": (
        "Learning rate",
        "The size of each step: too small crawls, too large diverges.",
        "automatic slider",
    ),
    "epochs": ("Epochs", "How often each training image is seen.", "automatic slider whole"),
    "delta": ("Margin Δ", "By how much the true class should lead every other.", ""),
    "batch": ("Batch size", "How many images each step looks at.", "whole"),
    "momentum": ("Momentum", "The share of the last step that carries on. 0 is plain SGD.", ""),
    "init": (
        "Initial scale",
        "The deviation of the first weights. 0 starts from zeros.",
        "automatic",
    ),
    "seed": ("Seed", "Decides the first weights and the order of the batches.", "whole"),
}
_PRESETS = {
    "default": "Defaults for this data",
    "smooth": "Smooth templates",
    "course": "The course's recipe",
}


def _scale_around(default: float) -> list[float]:
    """A slider's values: four decades each way, moved if need be so that `Settings` takes all."""
    return decades(min(max(default or 1, SMALLEST_RATE * 1e4), LARGEST / 1e4), 4, 4)


class ModelPane(Pane):
    exports = ("weights",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Model")
        self.export_button.hide()
        training = self._training = session.training
        self.kind = Segments(_MODELS, self._set_model, per_row=2)
        self.loss = Segments(LOSS_OPTIONS, lambda loss: training.change(loss=loss), per_row=2)
        self.fields = {
            key: NumberField(
                name, tip, partial(self._set, key), **dict.fromkeys(kind.split(), True)
            )
            for key, (name, tip, kind) in _FIELDS.items()
        }
        self.preprocessing = Choice(
            "Preprocessing",
            "How stored values become the input x. Statistics come from the training images alone.",
            lambda kind: training.change(preprocessing=kind),
        )
        self.decay = checkbox(
            "Let the rate decay",
            "The learning rate falls to zero along half a cosine.",
            lambda on: training.change(decay=on),
        )
        tip = "Set everything at once: to the defaults, to ten times their λ, or to CS231n's."
        self.preset = Choice("Preset", tip, self._use_preset)
        self.preset.setPlaceholderText("Your own settings")
        self.more = button("More settings", "Show or hide the other settings.", self._fold, "link")
        field = self.fields
        field["reg"].setObjectName("tour:reg")
        rest = [field[key] for key in ("batch", "momentum", "init", "seed")]
        self._folded = group(column(*rest, self.decay))
        self._folded.hide()
        self.obstacle = label(role="bad", wrap=True)
        self.runs = RunList(session)
        self.runs.setMinimumHeight(48)
        self.runs.setSizePolicy(self.sizePolicy())
        form = column(
            self.obstacle,
            column(self.kind, self.loss, gap=4),
            *(field[key] for key in ("hidden", "delta", "reg", "lr", "epochs")),
            column(label("Preprocessing", "muted"), self.preprocessing, gap=3),
            column(label("Preset", "muted"), self.preset, gap=3),
            self.more,
            self._folded,
            label("Runs", "title"),
            (self.runs, 1),
            gap=8,
        )
        self.build([], (scrolling(group(form)), 1))
        self.watch(training.settings_changed, training.runs_changed)

    def refresh(self) -> None:
        training = self._training
        settings, plan = training.settings, training.untrained and training.untrained.run.plan
        self.setMinimumWidth(theme.px(210))
        kind = settings.model_kind
        self.subtitle.say("two layers" if kind.has_hidden_units else kind.formula)
        usual = training.default_plan
        scales: dict[str, Sequence[float]] = {
            "reg": [0, *_scale_around(usual.reg if usual else 1)],
            "lr": _scale_around(usual.lr if usual else 1),
            "epochs": _EPOCHS,
            "hidden": _HIDDEN,
        }
        for key, field in self.fields.items():
            derived = float(f"{getattr(plan, key):.3g}") if plan and hasattr(plan, key) else None
            field.show_value(getattr(settings, key), derived, scales.get(key, ()))
        if settings.steps:
            self.fields["epochs"].entry.setPlaceholderText(f"{settings.steps:,} steps")
        self.fields["delta"].setVisible(settings.loss_kind.has_margin)
        self.fields["hidden"].setVisible(kind.has_hidden_units)
        self.kind.show_value(settings.model)
        self.loss.show_value(settings.loss)
        self.preprocessing.offer(PREPROCESSINGS, settings.preprocessing)
        self.decay.setChecked(settings.decay)
        presets = {p: t for p, t in _PRESETS.items() if self._preset(p).model == settings.model}
        if self._preset("smooth").reg is None:
            presets.pop("smooth", None)
        self.preset.offer(presets, next((p for p in presets if self._preset(p) == settings), None))
        self.more.setIcon(theme.icon("right" if self._folded.isHidden() else "down"))
        self.obstacle.setText(training.obstacle)
        self.obstacle.setVisible(bool(training.obstacle and self.session.data.problem))
        self.runs.refresh()

    def _preset(self, name: str) -> Settings:
        now, problem = self._training.settings, self.session.data.problem
        if name == "smooth" and problem and self._training.untrained:
            return replace(smooth_recipe(problem, now.loss), hidden=now.hidden)
        if name == "course":
            return replace(course_recipe(now.loss), hidden=now.hidden)
        return Settings(loss=now.loss, model=now.model, hidden=now.hidden)

    def _set_model(self, model: str) -> None:
        """A preset is left behind, since a network learns little with a linear classifier's."""
        now = self._training.settings
        if model != now.model:
            kept = self._preset("default") if now in map(self._preset, _PRESETS) else now
            self._training.set_settings(replace(kept, model=model))

    def _use_preset(self, name: str) -> None:
        self._training.set_settings(self._preset(name))

    def _set(self, key: str, value: float | None) -> None:
        self._training.change(**{key: value}, **({"steps": None} if key == "epochs" else {}))

    def _fold(self) -> None:
        self._folded.setVisible(self._folded.isHidden())
        self.invalidate()
