import threading

import pytest

from linviz.learn.base.work import WORKERS, Cancelled, in_parallel, stage


def test_results_keep_their_order_and_progress_fills_its_stage():
    seen = []
    report = stage(lambda fraction, text: seen.append((fraction, text)), 0.5, 1)
    assert in_parallel(lambda item: -item, range(4), report, "Busy") == [0, -1, -2, -3]
    assert seen == [(0.5 + done / 8, "Busy") for done in range(5)]


def test_cancelling_leaves_little_work_and_no_thread():
    def cancel(fraction, text):
        if fraction:
            raise Cancelled

    started, before = [], set(threading.enumerate())
    with pytest.raises(Cancelled):
        in_parallel(started.append, range(1_000), cancel)
    assert len(started) <= WORKERS + 2
    assert set(threading.enumerate()) <= before


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda item: 1 / item, [2, 1, 0])
