"""A run: one training of one model, with all that is needed to show it and to score with it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from linviz.learn import sgd
from linviz.learn.base.arrays import Floats, Ints
from linviz.learn.base.model import Model
from linviz.learn.base.work import Report, one_blas_thread, silent
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.fast.batches import scores_of
from linviz.learn.features.base import Representation
from linviz.learn.preprocess import Scaler
from linviz.learn.runs.defaults import Plan, make_plan
from linviz.learn.runs.history import History, checkpoints
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import ObjectiveFunction, Snapshot, train


@dataclass(eq=False)
class Run:
    name: str
    settings: Settings
    plan: Plan
    split: SplitSettings
    representation: Representation
    scaler: Scaler
    classes: tuple[str, ...]
    history: History = field(default_factory=History)
    note: str = ""
    """Why it diverged, or how imported weights were read."""
    predates_data: bool = False
    """Whether the images have changed since it was trained."""
    code: str = ""
    """The student's function that gave its loss and gradient, if it was not linviz's own."""

    @property
    def outcome(self) -> str:
        """One of finished, diverged and imported, or empty while steps remain."""
        return self.history.latest.outcome if self.history.latest else ""

    @property
    def validation_accuracy(self) -> float | None:
        _, values = self.history.evaluated("validation_accuracy")
        return float(values[-1]) if len(values) else None

    def suits(self, dataset: Dataset) -> bool:
        """Whether the set still has the classes and the image size that it was trained on."""
        return (self.classes, self.representation.shape) == (dataset.classes, dataset.shape)

    def fits(self, problem: Problem) -> bool:
        """Whether the problem has the split and the features that this run was trained on."""
        same_features = self.representation.name == problem.representation.name
        return (
            same_features and self.split == problem.split.settings and self.suits(problem.dataset)
        )

    def can_continue(self, problem: Problem) -> bool:
        return not (self.outcome or self.predates_data or self.code) and self.fits(problem)

    def scores(self, model: Model, problem: Problem, rows: Ints) -> Floats:
        return scores_of(model, self.scaler, problem.vectors, rows)

    def snapshots(
        self, problem: Problem, objective: ObjectiveFunction = sgd.objective
    ) -> Iterator[Snapshot]:
        """Trains the run from where it stands. The caller records each snapshot in `history`."""
        if self.history.latest and self.history.latest.velocity is None:
            # Format version 1 kept no momentum. The seed leads through the same steps again.
            self.history = History()
        model_bytes = 4 * self.settings.model_size(problem.vectors.shape[1], len(problem.classes))
        kept, history = checkpoints(self.plan.steps, model_bytes), self.history
        objectives = np.add(history.batch_losses, history.penalties).tolist()
        return train(problem, self.settings, self.plan, kept, history.latest, objectives, objective)


def new_run(problem: Problem, settings: Settings) -> Run:
    """A run that has taken no step yet."""
    plan = make_plan(problem, settings)
    name = f"{settings.loss_kind.title}, λ {plan.reg:g}"
    if settings.model_kind.has_hidden_units:
        name = f"{settings.hidden} units, {name}"
    scaler = problem.scaler(settings.preprocessing)
    split, features = problem.split.settings, problem.representation
    return Run(name, settings, plan, split, features, scaler, problem.classes)


def finished_run(problem: Problem, settings: Settings, report: Report = silent) -> Run:
    """A run that has been trained to its end, or until it diverged."""
    with one_blas_thread():
        run, started = new_run(problem, settings), time.perf_counter()
        for snapshot in run.snapshots(problem):
            run.history.record(snapshot)
            report(snapshot.step / run.plan.steps, "Training")
    run.history.seconds = time.perf_counter() - started
    return run
