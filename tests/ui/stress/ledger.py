"""The stress test's own account of the work that must exist, kept from what windows have held."""

from dataclasses import dataclass

from linviz.files.experiments.drafts import Drafts


@dataclass(frozen=True)
class RunSoFar:
    losses: bytes
    weights: int
    """Their hash."""

    def led_to(self, other):
        """A run that was training may have taken more steps since."""
        further = len(other.losses) > len(self.losses)
        return other.losses.startswith(self.losses) and (further or other.weights == self.weights)


@dataclass(frozen=True)
class Work:
    runs: tuple[RunSoFar, ...]
    looks: int
    scenes: frozenset[str]

    @classmethod
    def of(cls, experiment):
        histories = [run.history for run in experiment.runs.values()]
        runs = [
            RunSoFar(
                history.batch_losses.tobytes(),
                hash(b"".join(own.tobytes() for own in history.latest.model.parameters.values())),
            )
            for history in histories
        ]
        scenes = frozenset(scene.id for scene in experiment.scenes)
        return cls(tuple(runs), experiment.scoreboard.looks, scenes)

    def __add__(self, other):
        return Work(self.runs + other.runs, self.looks + other.looks, self.scenes | other.scenes)

    def __sub__(self, other):
        """What `other` lacks. Each of its runs stands for one run here at most."""
        free, lacking = list(other.runs), []
        for run in sorted(self.runs, key=lambda run: -len(run.losses)):
            match = next(filter(run.led_to, free), None)
            free.remove(match) if match else lacking.append(run)
        return Work(tuple(lacking), max(0, self.looks - other.looks), self.scenes - other.scenes)

    def __bool__(self):
        return bool(self.runs or self.looks or self.scenes)

    def assert_in(self, experiment):
        lost = self - Work.of(experiment)
        runs, looks, scenes = len(lost.runs), lost.looks, len(lost.scenes)
        assert not (runs or looks or scenes), f"Lost: {runs} runs, {looks} looks, {scenes} scenes"


class Ledger:
    def __init__(self, home):
        self._drafts = Drafts(home / "drafts")
        self._unsaved = {}
        """By document: the work that no experiment file holds."""
        self._last_at = {}
        """By data set: the document that opening it must lead back to."""

    def watch(self, window):
        """Notes the work whenever the window leaves it, and checks it whenever it comes back."""

        def check():
            if work := self._unsaved.get(window.documents.document.family):
                work.assert_in(window.session.experiment())

        def delete_draft(id, delete=window.documents.delete_draft):
            if summary := self._drafts.summary(id):
                self.forget(summary.document)
            delete(id)

        window.documents.delete_draft = delete_draft
        window.session.data.about_to_change.connect(lambda: self.note(window))
        window.documents.opened.connect(check)

    def note(self, window):
        document, experiment = window.documents.document, window.session.experiment()
        if experiment is None:
            return None
        work = Work.of(experiment)
        self.forget(document)
        if document.modified or not (document.path or window.documents.saving.busy):
            self._unsaved[document.family] = work
        if not (document.path or experiment.data.location.side):
            self._last_at |= dict.fromkeys(document.places, document.family)
        return work

    def forget(self, document):
        self._unsaved.pop(document.family, None)
        self._last_at = {at: own for at, own in self._last_at.items() if own != document.family}

    def work_at(self, place):
        return self._unsaved.get(self._last_at.get(str(place)))

    def check_the_disk(self):
        """Every body of work that was left behind is whole in some draft."""
        ids = (summary.document.id for summary in self._drafts.summaries())
        stored = [Work.of(self._drafts.load(id)[0]) for id in ids]
        for family, work in self._unsaved.items():
            assert not work or not all(work - own for own in stored), f"{family} is lost"
