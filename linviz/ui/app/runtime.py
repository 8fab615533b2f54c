"""How the interpreter is set up for a window with busy threads behind it."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

from linviz.learn.base.work import one_blas_thread

_SWITCH_SECONDS = 0.0001
"""Training needs the interpreter's lock between any two NumPy calls. With the usual 5 ms, it would
stand still for as long as the window paints."""

_M_ARENA_MAX = -8
"""glibc gives threads heaps of their own, and each heap keeps much of what its jobs have freed.
With one heap, a job uses again what earlier ones have freed."""


@contextmanager
def window_runtime() -> Iterator[None]:
    """Garbage is collected on this thread only, since Qt objects must not die on another."""
    usual, ticks = sys.getswitchinterval(), 0

    def collect() -> None:
        nonlocal ticks
        ticks += 1
        if ticks == 3:
            gc.freeze()  # The libraries' objects are never garbage, and walking them would stall.
        elif ticks > 3:
            gc.collect(1 if ticks % 20 else 2)

    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    timer = QTimer(interval=500)
    timer.timeout.connect(collect)
    timer.start()
    gc.disable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with one_blas_thread():
            yield
    finally:
        timer.stop()
        sys.setswitchinterval(usual)
        gc.unfreeze()
        gc.enable()
