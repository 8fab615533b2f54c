import pytest

from linviz import api
from tests.files.builders import ODD_NAMES, npz, pictures


@pytest.fixture
def set_path(tmp_path):
    """Sixty 8 × 8 colour images of three classes with awkward names."""
    images, labels = pictures(60)
    return npz(tmp_path / "set.npz", x=images, y=labels, class_names=ODD_NAMES)


@pytest.fixture
def data(set_path):
    return api.load(set_path)


@pytest.fixture
def model(data):
    return api.train(data, steps=12)
