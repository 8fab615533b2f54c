"""For all tests: a home folder of their own, no window on screen, and CIFAR-10 if it is there."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# Parallel workers already use every core, so each gets one BLAS thread. BLAS reads these when
# NumPy is first imported, which must therefore come later.
if "PYTEST_XDIST_WORKER" in os.environ:
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """With -s, start no workers, because what they print is never shown."""
    return 0 if config.getoption("capture") == "no" else None


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LINVIZ_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def cifar_folder():
    if not os.environ.get("LINVIZ_CIFAR10"):
        pytest.skip("LINVIZ_CIFAR10 does not name a CIFAR-10 folder")
    return Path(os.environ["LINVIZ_CIFAR10"])
