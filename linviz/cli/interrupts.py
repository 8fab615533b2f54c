"""Ctrl+C in code that cannot pass a KeyboardInterrupt on."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Make Ctrl+C end the process at once.

    Compiled modules turn a KeyboardInterrupt during their import into other errors, and Qt
    swallows one that is raised in a callback.
    """
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
