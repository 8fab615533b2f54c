"""What must come before a long encoding: the network's weights, and an estimate of the time."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from linviz.files.experiments.experiment import Experiment
from linviz.files.pretrained import weights
from linviz.files.pretrained.estimate import DETAILS, Estimate, estimate
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import Dataset
from linviz.learn.data.sample import samples_of
from linviz.state.jobs import Job, JobSlot


@dataclass(frozen=True, eq=False)
class SlowRequest:
    """A request that waits for the user's consent, because images would have to be encoded."""

    dataset: Dataset
    wanted: Experiment


class Forecast(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = JobSlot(self)
        self.estimates: dict[str, Estimate] = {}
        """By the name of the features. Empty until the network has been timed."""
        self.error = ""

    def begin(self, request: SlowRequest) -> None:
        self.estimates, self.error = {}, ""
        if weights.has_weights():
            self._start(request, lambda _: None, "Timing the network")

    def download(self, request: SlowRequest) -> None:
        self._start(request, weights.download_weights, "Downloading")

    def install(self, request: SlowRequest, file: Path) -> None:
        self._start(request, lambda _: weights.install_weights(file), f"Checking {file.name}")

    def _start(self, request: SlowRequest, fetch: Callable[[Report], None], text: str) -> None:
        def work(job: Job) -> dict[str, Estimate] | LinvizError:
            try:
                fetch(job.report)
                job.report(0, "Timing the network")
                return _estimates(request, job.report)
            except LinvizError as error:  # It belongs in the dialog, not in a notice behind it.
                return error

        self.error = ""
        self.job.start(work, self._receive, text)

    def _receive(self, found: dict[str, Estimate] | LinvizError) -> None:
        if isinstance(found, LinvizError):
            self.error = str(found)
        else:
            self.estimates = found
        self.changed.emit()


def _estimates(request: SlowRequest, report: Report) -> dict[str, Estimate]:
    dataset, wanted = request.dataset, request.wanted
    whole, roster = wanted.data.split(dataset, wanted.split), wanted.data.roster
    assert roster is not None
    return {
        name: estimate(name, dataset, whole, samples_of(whole, roster, wanted.used_splits), report)
        for name in DETAILS
    }
