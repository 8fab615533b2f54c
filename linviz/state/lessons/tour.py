"""The guided tour's steps: what each sets up, and its words with freshly computed figures."""

import tomllib
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.experiment import DataCard, Experiment, problem_for
from linviz.files.library import Location, open_dataset
from linviz.files.places import resource
from linviz.files.remote.catalogue import BUNDLED
from linviz.learn.data.problem import Problem
from linviz.learn.runs.settings import Settings
from linviz.state.jobs import Job, JobSlot
from linviz.state.lessons.figures import FIGURES, example_image
from linviz.state.session import Session
from linviz.state.trainer import FULL_SPEED


@dataclass(frozen=True)
class Step:
    """As resources/tour.toml describes it."""

    name: str
    title: str
    workspace: str
    control: str
    text: str
    predict: str
    attempt: str
    answer: str
    page: str = ""
    trained: bool = False
    preset: int | None = None
    plane: dict[str, Any] = field(default_factory=dict)


def read_steps() -> list[Step]:
    document = tomllib.loads(resource("tour.toml").read_text(encoding="utf-8"))
    return [Step(**step) for step in document["step"]]


class Tour(QObject):
    moved = Signal()
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.steps, self.position, self.revealed = read_steps(), 0, False
        self._start: tuple[Experiment, Problem] | None = None
        self._figures: dict[str, object] | None = None
        self._computing = JobSlot(self)
        self._computing.failed.connect(session.failed)
        self.go(0)

    @property
    def step(self) -> Step:
        return self.steps[self.position]

    @property
    def text(self) -> str:
        return self.step.text

    @property
    def task(self) -> str:
        """The question, until the answer is asked for."""
        if not self.revealed:
            return f"Predict: {self.step.predict}  Then try: {self.step.attempt}"
        return "Computing…" if self._figures is None else self.step.answer.format(**self._figures)

    def reveal(self) -> None:
        self.revealed = True
        self.changed.emit()

    def go(self, position: int) -> None:
        self.position, self.revealed, self._figures = position, False, None
        self._computing.cancel()
        if self._start is None:
            self._computing.start(_open_bundled, self._set_up)
        else:
            self._set_up(self._start)
        self.changed.emit()

    def _set_up(self, start: tuple[Experiment, Problem]) -> None:
        """Every step begins from the same state, whatever was tried in the one before."""
        self._start, session, step = start, self._session, self.step
        session.data.loading.cancel()
        session.restore(*start)
        if step.trained:
            session.training.train_now(Settings(), FULL_SPEED)
        session.explain.use_preset(step.preset)
        session.plane.change(**step.plane)
        session.plane.reset()
        self._computing.start(lambda job: FIGURES[step.name](start[1], job.report), self._receive)
        self.moved.emit()

    def _receive(self, figures: dict[str, object]) -> None:
        self._figures = figures
        self.changed.emit()


def _open_bundled(job: Job) -> tuple[Experiment, Problem]:
    dataset = open_dataset(Location(BUNDLED), job.report)
    experiment = Experiment(DataCard.of(dataset, Location(BUNDLED)))
    problem = problem_for(dataset, experiment, job.report)
    experiment.selected = example_image(problem)
    return experiment, problem
