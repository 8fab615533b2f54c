"""A heat map of evidence, laid over the picture that it is about."""

import numpy as np
from PIL import Image

from linviz.learn.base.arrays import Bytes, Floats
from linviz.learn.features.base import to_bytes
from linviz.render.pictures import heat_picture

_SIDE = 224


def _enlarged(values: Floats) -> Floats:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def draw_evidence(picture: Bytes, evidence: Floats, label: int) -> Bytes:
    """One class's map over the picture in grey. Classes share a scale: weak ones stay dark."""
    heat = heat_picture(_enlarged(evidence[label] / max(evidence.max(), 1e-30)))
    return to_bytes(0.65 * heat + 0.45 * _enlarged(picture.mean(axis=2))[..., None])
