"""Ctrl+C in code that cannot pass a KeyboardInterrupt on."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def _exit_at_once(*_: object) -> None:
    if sys.platform == "win32":
        # This is TerminateProcess. `os._exit` would unload Qt, which can hang once the other
        # threads have been ended.
        os.kill(os.getpid(), 130)
    os._exit(130)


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
    signal.signal(signal.SIGINT, _exit_at_once)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
