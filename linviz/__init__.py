"""Nearest neighbours and linear classifiers on images. `__all__` is the public API."""

from linviz.api import (
    Data,
    Model,
    cross_validate,
    knn,
    load,
    softmax_loss,
    svm_loss,
    train,
)
from linviz.learn.base.errors import LinvizError
from linviz.learn.evaluate.scoring import Score
from linviz.version import __version__

__all__ = [
    "Data",
    "LinvizError",
    "Model",
    "Score",
    "__version__",
    "cross_validate",
    "knn",
    "load",
    "softmax_loss",
    "svm_loss",
    "train",
]
