"""From the launch until thumbnails are on the screen, beside the checkout in LINVIZ_BEFORE.

It watches the frame buffer of an Xvfb of its own. Any arguments are frozen apps to time as well.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

WIDTH, HEIGHT, STARTS = 1920, 1080, 15


def shows_thumbnails(screen):
    """The bundled images are mostly black, and lie on a white pane."""
    return 0.2 < (screen[400:800:4, 40:300:4, 1] < 40).mean() < 0.9


def seconds_to_images(command, environment, screen):
    while shows_thumbnails(screen):
        time.sleep(0.01)
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment) as app:
        while not shows_thumbnails(screen):
            assert app.poll() is None
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        app.terminate()
    return seconds


def compare(folder, display):
    pixels = np.memmap(folder / "Xvfb_screen0", mode="r")[-4 * WIDTH * HEIGHT :]
    screen = pixels.reshape(HEIGHT, WIDTH, 4)
    checkouts = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("LINVIZ_BEFORE")])]
    commands = dict.fromkeys(checkouts, (sys.executable, "-P", "-m", "linviz"))
    commands |= {app: (app,) for app in sys.argv[1:]}
    shared = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
    shared |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    times = {name: [] for name in commands}
    for _ in range(STARTS + 1):
        for at, (name, command) in enumerate(commands.items()):
            own = shared | {"PYTHONPATH": name, "LINVIZ_HOME": str(folder / f"home{at}")}
            times[name].append(seconds_to_images(command, own, screen))
    for name, (_, *warm) in times.items():
        print(f"  {name}: median {median(warm):.2f} s, from {min(warm):.2f} to {max(warm):.2f} s")


with tempfile.TemporaryDirectory() as scratch:
    size = f"{WIDTH}x{HEIGHT}x24"
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-wr", "-fbdir", scratch, "-screen", "0", size]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            compare(Path(scratch), f":{xvfb.stdout.readline().strip()}")
        finally:
            xvfb.terminate()
