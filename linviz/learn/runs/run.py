"""The record of a run: its curves, and a bounded timeline of its weights."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.fast.folded import scores_of
from linviz.learn.features import Representation
from linviz.learn.linear import Linear
from linviz.learn.losses import LOSSES
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.settings import Plan, Settings, make_plan
from linviz.learn.runs.training import Snapshot

MOST_FRAMES = 80
TIMELINE_BYTES = 48 << 20
_FEWEST_FRAMES = 4


def unfolding(steps: Floats | Ints, total: int) -> Floats:
    """How far along a run looks, from 0 to 1: templates change most in the first steps."""
    return 0.6 * np.log1p(steps / 2) / np.log1p(total / 2) + 0.4 * steps / total


def checkpoints(total: int, model_bytes: int) -> frozenset[int]:
    """The steps whose weights are kept: evenly spaced in how the run looks, not in steps."""
    count = int(np.clip(TIMELINE_BYTES // model_bytes, _FEWEST_FRAMES, MOST_FRAMES))
    progress = unfolding(np.arange(total + 1), total)
    return frozenset(np.searchsorted(progress, np.linspace(0, progress[-1], count)).tolist())


@dataclass(eq=False)
class History:
    """A stretch of a run: the losses of every step, and the snapshots that were evaluated."""

    batch_losses: "array[float]" = field(default_factory=lambda: array("d"))
    penalties: "array[float]" = field(default_factory=lambda: array("d"))
    frames: list[Snapshot] = field(default_factory=list)
    latest: Snapshot | None = None
    seconds: float = 0.0
    """Time spent computing, without pauses and pacing."""

    def record(self, snapshot: Snapshot, seconds: float = 0.0) -> None:
        self.batch_losses.append(snapshot.batch_loss)
        self.penalties.append(snapshot.penalty)
        if snapshot.evaluation is not None:
            self.frames.append(snapshot)
        self.latest = snapshot
        self.seconds += seconds

    def extend(self, following: "History") -> None:
        self.batch_losses.extend(following.batch_losses)
        self.penalties.extend(following.penalties)
        self.frames.extend(following.frames)
        self.latest = following.latest or self.latest
        self.seconds += following.seconds

    def copy(self) -> "History":
        twin = History()
        twin.extend(self)
        return twin

    @property
    def timeline(self) -> list[Snapshot]:
        """Every state that can be rewound to, the latest included."""
        if self.latest is None or self.latest.evaluation is not None:
            return self.frames
        return [*self.frames, self.latest]

    def evaluated(self, quantity: str) -> tuple[Floats, Floats]:
        """The steps at which a field of `Evaluation` was measured, and its values."""
        points = np.array([(f.step, getattr(f.evaluation, quantity)) for f in self.frames], float)
        steps, values = points.reshape(-1, 2).T
        return steps[np.isfinite(values)], values[np.isfinite(values)]


@dataclass(eq=False)
class Run:
    name: str
    settings: Settings
    plan: Plan
    split: SplitSettings
    representation: Representation
    scaler: Scaler
    history: History = field(default_factory=History)
    note: str = ""
    """Why it diverged, or how imported weights were read."""

    @property
    def outcome(self) -> str:
        """One of finished, diverged and imported, or empty while steps remain."""
        return self.history.latest.outcome if self.history.latest else ""

    @property
    def validation_accuracy(self) -> float | None:
        _, values = self.history.evaluated("validation_accuracy")
        return float(values[-1]) if len(values) else None

    def fits(self, problem: Problem) -> bool:
        """Whether the problem has the split and the features that this run was trained on."""
        same_features = self.representation.name == problem.representation.name
        return same_features and self.split == problem.split.settings

    def scores(self, model: Linear, problem: Problem, rows: Ints) -> Floats:
        return scores_of(model, self.scaler, problem.vectors, rows)


def new_run(problem: Problem, settings: Settings) -> Run:
    plan = make_plan(problem, settings)
    name = f"{LOSSES[settings.loss]}, λ {plan.reg:g}"
    scaler = problem.scaler(settings.preprocessing)
    return Run(name, settings, plan, problem.split.settings, problem.representation, scaler)


def run_checkpoints(problem: Problem, plan: Plan) -> frozenset[int]:
    return checkpoints(plan.steps, 4 * len(problem.classes) * problem.vectors.shape[1])
