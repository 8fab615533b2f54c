"""Opening CIFAR-10 as a folder of 60,000 PNGs, timed as the whole command `linviz info`.

Each figure is the best of three runs, with the files in the system's own cache. If LINVIZ_BASELINE
names another checkout of linviz, that is timed too.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from linviz.files.places import cache_folder
from linviz.learn.data.dataset import PARTS
from tests.benchmarks.measure import cifar, say, timed


def write_pictures(root):
    dataset = cifar()
    for n, image in enumerate(dataset.images):
        folder = root / PARTS[dataset.origin[n]] / dataset.classes[dataset.labels[n]]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"{n:05}.png")
    time.sleep(2)  # linviz reads newer files every time.


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(what, root, prepare=lambda run: None, checkout=None):
    command = [sys.executable, "-m", "linviz", "info", str(root)]
    runs = []
    for run in range(3):
        prepare(run)
        before = processor_seconds()
        seconds, _ = timed(lambda: subprocess.check_output(command, cwd=checkout))
        runs.append((seconds, processor_seconds() - before))
    wall, processor = map(min, zip(*runs, strict=True))
    say(what, f"{wall:.2f} s, {processor:.2f} s of CPU time")


def main(root):
    def add_picture(run):
        Image.new("RGB", (32, 32), (run, 99, 99)).save(root / "train" / "cat" / f"new {run}.png")

    write_pictures(root)
    if baseline := os.environ.get("LINVIZ_BASELINE"):
        measure("the baseline", root, checkout=baseline)
    measure("first opening", root, lambda _: shutil.rmtree(cache_folder(), ignore_errors=True))
    measure("later openings", root)
    measure("with one new picture", root, add_picture)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
