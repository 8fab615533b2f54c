"""The split and features that the user has asked for, while they are being prepared.

Requests add up: a second one builds on the first. An action such as Train waits for all of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from linviz.files.experiments.experiment import DataCard, Experiment, problem_for
from linviz.files.pretrained.estimate import DETAILS, FEW, is_ready
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.problem import Problem
from linviz.learn.data.sample import with_sample
from linviz.learn.data.split import Split, SplitSettings
from linviz.learn.evaluate.scoreboard import Exposure
from linviz.state.data import DataState
from linviz.state.forecast import Forecast, SlowRequest
from linviz.state.jobs import Job, JobSlot
from linviz.state.scoreboard import ScoreboardState


@dataclass(frozen=True)
class ExposingRequest:
    """A request that waits for the user's consent, because it would expose test images."""

    exposure: Exposure
    split: SplitSettings
    features: str | None


class Requests(QObject):
    changed = Signal()
    fulfilled = Signal()
    """The new split or features are in use."""
    wait_ahead = Signal()
    """There is a new request in `slow`."""

    def __init__(
        self,
        parent: QObject,
        data: DataState,
        scoreboard: ScoreboardState,
        experiment: Callable[[], Experiment | None],
    ) -> None:
        super().__init__(parent)
        self._data, self._scoreboard, self._experiment = data, scoreboard, experiment
        self.job = JobSlot(self)
        self.exposing: ExposingRequest | None = None
        self.slow: SlowRequest | None = None
        self.forecast = Forecast(self)
        self.waiting: dict[str, Callable[[], object]] = {}
        """The actions that wait, by name."""
        self._split: SplitSettings | None = None
        self._features: str | None = None
        self._preparing = self._opening = self._any_detail = False
        self.job.changed.connect(self._follow_job)
        data.loading.changed.connect(self._follow_opening)
        data.closed.connect(self._leave_document)

    @property
    def split(self) -> SplitSettings:
        return self._split or self._data.split

    @property
    def features(self) -> str:
        return self._features or self._data.features

    @property
    def pending(self) -> bool:
        return self._data.loading.busy or self._preparing or self.slow is not None

    def when_ready(self, name: str, action: Callable[[], object]) -> None:
        """Act now, or once the data, the split and the features are ready."""
        if self.pending:
            self.waiting[name] = action
            self.changed.emit()
        else:
            action()

    def withdraw(self, name: str) -> None:
        self.waiting.pop(name, None)
        self.changed.emit()

    def change_features(self, features: str) -> None:
        """Pretrained features are taken at a detail that is ready. Chosen again, they ask."""
        problem, experiment = self._data.problem, self._experiment()
        again = features in DETAILS and features == self._data.features and not self.pending
        if again and problem and experiment:
            self._ask_about(SlowRequest(problem.dataset, experiment))
        else:
            self._any_detail = features in DETAILS
            self._ask(None, features)

    def accept_wait(self, features: str, sample: Split | None) -> None:
        assert self.slow is not None
        wanted, card = self.slow.wanted, self.slow.wanted.data
        if sample and card.roster:
            card = replace(card, roster=with_sample(card.roster, sample))
        self._split, self._features = sample.settings if sample else wanted.split, features
        self._prepare(agreed=card)

    def decline_wait(self) -> None:
        self._stop_preparing()
        self.waiting.clear()
        self._settle()

    def change_split(self, **fields: Any) -> None:
        if self._data.loading.busy:  # It is meant for the set that is being opened.
            self.when_ready(f"split {list(fields)}", partial(self.change_split, **fields))
            return
        try:
            self.ask(replace(self.exposing.split if self.exposing else self.split, **fields))
        except LinvizError as error:
            self.job.failed.emit(error)
            self.changed.emit()

    def ask(self, split: SplitSettings, features: str | None = None) -> None:
        """Change the split, after asking if that would expose test images."""
        problem, card = self._data.problem, self._data.card
        self.exposing = None
        if problem is None or card is None:
            return
        exposure = self._scoreboard.exposure(card.split(problem.dataset, split))
        if exposure and split != self._split:
            self.exposing = ExposingRequest(exposure, split, features)
            self.changed.emit()
        else:
            self._ask(split, features)

    def switch(
        self, split: SplitSettings, features: str, ready: Problem | None, then: Callable[[], object]
    ) -> None:
        """Drops all that was asked for, and changes to this split and these features.

        `ready` is their problem, if it is at hand. The split has been agreed to before, so if
        it exposes test images, that counts as a look without a question.
        """
        experiment = self._experiment()
        self._stop_preparing()
        self._split = self._features = self.exposing = None
        self.waiting = {"switch": then}
        if experiment is None or ready is self._data.problem:
            self._settle()
        elif ready:
            self._use(replace(experiment, split=split, features=features), ready)
        else:
            self._ask(split, features)

    def answer(self, consent: bool) -> None:
        request, self.exposing = self.exposing, None
        if request and consent:
            self._ask(request.split, request.features)
        elif self.pending:
            self.changed.emit()
        else:
            self._settle()

    def _ask(self, split: SplitSettings | None, features: str | None) -> None:
        self._split, self._features = split or self._split, features or self._features
        self._prepare()

    def _prepare(self, agreed: DataCard | None = None) -> None:
        """Once the user has agreed to wait, `agreed` is the card that knows their sample."""
        data, experiment = self._data, self._experiment()
        old, split, features = data.problem, self.split, self.features
        self._stop_preparing()
        if data.loading.busy:
            self.changed.emit()
        elif old is None or experiment is None or (split, features) == (data.split, data.features):
            self._settle()
        else:
            wanted = replace(
                experiment, data=agreed or experiment.data, split=split, features=features
            )
            names = [features, *DETAILS] if self._any_detail else [features]

            def work(job: Job) -> Problem | SlowRequest:
                ready = wanted if agreed else _without_wait(old, wanted, names)
                if ready is None:
                    return SlowRequest(old.dataset, wanted)
                return problem_for(old.dataset, ready, job.report)

            self.job.start(work, partial(self._receive, wanted), "Preparing")
            self._preparing = True
            self.changed.emit()

    def _stop_preparing(self) -> None:
        self._preparing, self.slow = False, None
        self.job.cancel()
        self.forecast.job.cancel()

    def _receive(self, wanted: Experiment, found: Problem | SlowRequest) -> None:
        self._preparing = False
        if isinstance(found, SlowRequest):
            self._ask_about(found)
        else:
            self._use(wanted, found)

    def _ask_about(self, request: SlowRequest) -> None:
        self.slow = request
        self.forecast.begin(request)
        self.changed.emit()
        self.wait_ahead.emit()

    def _use(self, wanted: Experiment, problem: Problem) -> None:
        exposes = bool(self._scoreboard.exposure(problem.split))
        self._data.use(wanted.data, problem, wanted.split)
        if exposes:
            self._scoreboard.note_look()
        self.fulfilled.emit()
        self._settle()

    def _settle(self) -> None:
        """Nothing is asked for any more. A waiting action may ask again, and the rest wait on."""
        self._split, self._features, self._any_detail = None, None, False
        while self.waiting and not (self.pending or self.exposing):
            splits_first = min(self.waiting, key=lambda name: not name.startswith("split"))
            self.waiting.pop(splits_first)()
        self.changed.emit()

    @Slot()
    def _follow_job(self) -> None:
        if self._preparing and not self.job.busy:  # It has failed, or was cancelled.
            self._preparing = False
            self.waiting.clear()
            self._settle()

    @Slot()
    def _follow_opening(self) -> None:
        if self._data.loading.busy:
            self._opening = True
            return
        if self._opening:  # It has failed, or was cancelled: Train was meant for other images.
            self._opening = False
            self.waiting.clear()
        if not self.pending:
            self._prepare()

    @Slot()
    def _leave_document(self) -> None:
        self._stop_preparing()
        self._split, self.exposing, self._opening = None, None, False


def _without_wait(old: Problem, wanted: Experiment, names: list[str]) -> Experiment | None:
    """The experiment with the first of these features that needs no long encoding."""
    if wanted.features not in DETAILS:
        return wanted
    split = wanted.data.split(old.dataset, wanted.split)
    for name in dict.fromkeys(names):
        if is_ready(name, old.dataset, split, FEW if name == old.representation.name else 0):
            return replace(wanted, features=name)
    return None
