"""The app's icon as a PNG or an ICO, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SVG = Path(__file__).resolve().parents[1] / "resources" / "icons" / "linviz.svg"


def render(side: int, target: Path) -> Path:
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    target.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(target)):
        raise OSError(f"{target} could not be written")
    return target


def render_ico(target: Path) -> Path:
    """Pillow adds the smaller sizes that Windows shows."""
    with Image.open(render(256, target.with_suffix(".png"))) as image:
        image.save(target)
    return target
