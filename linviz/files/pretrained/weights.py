"""The weights of DINOv2-small, which Meta AI publishes under the Apache licence, version 2.0."""

import os
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from linviz.files.places import cache_folder
from linviz.files.remote.checksum import matches
from linviz.files.safety import make_folder, reading, writing
from linviz.files.weights.safetensors import read_safetensors
from linviz.learn.base.arrays import Bytes, Floats
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.fast.transformer import Transformer
from linviz.learn.features.dinov2 import Dinov2

SIZE = 88_249_960
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
PATH_VARIABLE = "LINVIZ_DINOV2"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
ADDRESSES = tuple(
    f"https://huggingface.co/facebook/dinov2-small/resolve/{revision}/model.safetensors"
    for revision in (_REVISION, "main")
)
DOWNLOAD_NOTICE = f"Downloading DINOv2-small from Hugging Face, once only: {SIZE / 1e6:.0f} MB."


class _TunedDinov2(Dinov2):
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        super().__init__(weights)
        self._transformer = Transformer(weights, self.blocks)

    def class_token(self, image: Bytes, side: int) -> Floats:
        return self._transformer.class_token(self.embed(image, side))


def weights_path() -> Path:
    own = cache_folder() / "models" / "dinov2-small.safetensors"
    return Path(os.path.expanduser(os.environ.get(PATH_VARIABLE) or own))


def has_weights() -> bool:
    return os.path.isfile(weights_path())


def download_weights(report: Report) -> None:
    from linviz.files.remote.fetch import fetch_file

    report(0.0, DOWNLOAD_NOTICE)
    fetch_file(ADDRESSES, SIZE, SHA256, weights_path(), report)


def install_weights(file: Path) -> None:
    """Take a copy that the user has fetched by hand."""
    _check(file, "Choose another file.")
    make_folder(weights_path().parent)
    with reading(file), file.open("rb") as source, writing(weights_path()) as target:
        shutil.copyfileobj(source, target)


def load_network() -> Dinov2:
    if not has_weights():
        raise LinvizError(
            f"Pretrained features need the network's weights ({SIZE / 1e6:.0f} MB), which have "
            "not been downloaded."
        )
    return _load(weights_path())


def _check(file: Path, remedy: str) -> None:
    if not matches(file, SIZE, SHA256):
        raise LinvizError(
            f"{file} is not model.safetensors of facebook/dinov2-small, or is damaged. {remedy}"
        )


@cache
def _load(path: Path) -> Dinov2:
    _check(path, "Remove it, and the weights can be downloaded again.")
    with reading(path):
        return _TunedDinov2(read_safetensors(path.read_bytes()))
