"""For all tests: a home folder of their own, no window on screen, and CIFAR-10 if it is there."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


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
