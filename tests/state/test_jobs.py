import threading

import pytest
from PySide6.QtCore import QObject

from linviz.learn.base.errors import LinvizError
from linviz.state.jobs import JobSlot


@pytest.fixture
def slot(qtbot):
    parent = QObject()
    made = JobSlot(parent)
    yield made
    made.close()
    made.wait()


def until_cancelled(job):
    while True:
        job.report(0.5, "")


def test_work_runs_elsewhere_and_its_result_arrives_here(qtbot, slot):
    seen = []
    slot.start(lambda _: threading.get_ident(), lambda i: seen.append((i, threading.get_ident())))
    qtbot.waitUntil(lambda: slot.idle)
    ((worker, receiver),) = seen
    assert worker != receiver == threading.get_ident()


def test_only_the_latest_job_delivers(qtbot, slot):
    seen = []
    slot.start(until_cancelled, seen.append)
    slot.start(lambda _: "stale", seen.append)
    slot.start(lambda _: "fresh", seen.append)
    qtbot.waitUntil(lambda: slot.idle)
    assert seen == ["fresh"]


def test_a_result_that_is_ready_is_still_dropped_by_cancel(qtbot, slot):
    seen = []
    slot.start(lambda job: job.deliver("part"), seen.append, receive=seen.append)
    slot.wait()
    slot.cancel()
    qtbot.waitUntil(lambda: slot.idle)
    assert seen == []


def test_queued_jobs_all_finish_in_order(slot):
    seen = []
    for number in range(3):
        slot.queue(lambda _, n=number: n, seen.append, "")
    slot.finish()
    assert seen == [0, 1, 2]


@pytest.mark.parametrize(("error", "words"), [(LinvizError("no"), "no"), (MemoryError(), "memory")])
def test_what_the_user_can_mend_becomes_a_message(qtbot, slot, error, words):
    def fail(_):
        raise error

    with qtbot.waitSignal(slot.failed) as signal:
        slot.start(fail)
    assert words in str(signal.args[0])


def test_a_fault_reaches_the_hook(qtbot, slot):
    with qtbot.captureExceptions() as caught:
        slot.start(lambda _: 1 / 0)
        qtbot.waitUntil(lambda: slot.idle)
    assert [kind for kind, _, _ in caught] == [ZeroDivisionError]
