"""What the benchmarks share."""

import os
import resource
import sys
import time
from pathlib import Path

from linviz.files.readers import read_dataset


def cifar():
    return read_dataset(Path(os.environ["LINVIZ_CIFAR10"]))


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def say(what, figure):
    print(f"  {what:<58} {figure}", flush=True)
