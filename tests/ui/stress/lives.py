"""Windows that are opened, closed, killed and doubled, while the ledger checks their work."""

from linviz.learn.runs.settings import Settings
from linviz.state.trainer import FULL_SPEED
from linviz.ui.figures.page import Size
from tests.ui.stress.ledger import Ledger, Work

SIZE = 900, 560


class Lives:
    def __init__(self, start, home, disk, tally, random):
        self._start, self._home, self._disk = start, home, disk
        self._tally, self._random = tally, random
        self.ledger = Ledger(home)
        self._open_window(disk.photos)

    def until(self, holds):
        """It has no limit of its own. The watchdog ends a wait that lasts too long."""
        while not holds():
            self.user.qtbot.wait(3)

    def restart(self):
        work = self.ledger.note(self.user.window)
        self.user.quit()
        self._open_window(expected=work)

    def kill(self):
        """Nothing more is written, as after a crash. `test_launch.py` kills a real process."""
        work, window = self._wait_for_autosave(), self.user.window
        window.documents.autosave.stop()
        window._preferences._path = None
        self.user.quit()
        self._open_window(expected=work)

    def use_a_second_window(self):
        """Both windows may train and look at the test set. Afterwards one has it all."""
        first, random = self.user, self._random
        first.window.benches.end_tour()
        self._halt()
        first.settle()
        before = self._wait_for_autosave()
        second = self._start(self._home, size=SIZE)
        before.assert_in(second.session.experiment())
        expected = before
        for user in random.sample([first, second], 2):
            if user.session.data.problem and random.random() < 0.7:
                training, old = user.session.training, Work.of(user.session.experiment())
                training.train_now(Settings(steps=3, seed=random.randrange(10**6)), FULL_SPEED)
                user.session.browser.open_test()
                user.settle()
                expected += Work.of(user.session.experiment()) - old
        for user in random.sample([first, second], 2):
            user.quit()
        self._open_window(expected=expected)
        assert self.user.session.scoreboard.board.looks == expected.looks

    def reopen(self, folder):
        """After a change on disk, the folder must still lead to its work."""
        data = self.user.session.data
        data.loading.cancel()
        before = self.user.window.documents.document
        expected = self.ledger.note(self.user.window)
        if (data.card.location.where, data.card.location.side) != (str(folder), None):
            expected = self.ledger.work_at(folder)
        self.user.window.opener.open(folder)
        self.until(lambda: not data.loading.busy)
        opened = self.user.window.documents.document is not before
        if expected and opened and data.card.location.where == str(folder):
            expected.assert_in(self.user.session.experiment())

    def _open_window(self, place=None, expected=None):
        self.user = self._start(self._home, place, SIZE)
        self.user.window.picker._ask = self._disk.answer
        self.user.window.exporter.choices.size = Size(640)
        if expected:
            expected.assert_in(self.user.session.experiment())
        self._tally.watch(self.user.window)
        self.ledger.watch(self.user.window)
        self.ledger.check_the_disk()

    def _halt(self):
        session = self.user.session
        session.data.loading.cancel()
        session.requests.decline_wait()
        session.training.stop()

    def _wait_for_autosave(self):
        """Gives the work that has now been in the window for long enough to be safe."""
        window = self.user.window
        self.user.session.data.loading.cancel()
        work, saver = self.ledger.note(window), window.documents.autosave
        edits = saver._edits
        self.until(lambda: saver._saved_edits >= edits and (saver.has_draft or saver._dormant))
        return work
