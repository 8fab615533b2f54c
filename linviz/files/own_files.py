"""Recognizing, by their contents, the files that linviz itself writes.

People save them beside their data, where a reader must not take them for a part of the set.
"""

import codecs
import re
import struct
import zlib
from typing import IO
from zipfile import ZipFile

import numpy as np
from PIL import Image

_CSV_HEADER = re.compile(
    rb"step,batch_loss,penalty,train_accuracy,"
    rb"|rank,image,file,class,\w+_distance"
    rb"|image,file,class,predicted,correct,loss,score "
    rb"|file,predicted,confidence,score "
    rb"|image,file,class,split,other,other_file,"
    rb"|image,file,class,suggested,margin,"
    rb"|metric,k,(validation|mean)_accuracy,"
    rb"|learning_rate,reg,outcome,"
    rb"|true_class,images,accuracy,"
    rb"|class,train_images,validation_images,"
    rb"|classifier,features,validation_accuracy,"
    rb"|run,features,hidden_units,loss,"
    rb"|run,step,train_accuracy,"
    rb"|experiment,published,computed_accuracy,"
    rb"|class,is_y,is_predicted,"
    rb"|unit,bias,z,h,gradient_h,"
    rb"|point,point_class,x,y"
    rb"|weights_of,bias,weight on "
    rb"|step,loss_with_penalty"
    rb"|function,verdict,findings"
)
_WEIGHTS_END = ["mean", "scale", "class_names", "image_shape", "features"]
_CONVERTED = ["class_names", "x_train", "y_train", "x_val", "y_val", "x_test", "y_test"]

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_HEADER_END = 33
_SOFTWARE = b"tEXtSoftware\0linviz"
_PNG_MARK = struct.pack(">I", len(_SOFTWARE) - 4) + _SOFTWARE + zlib.crc32(_SOFTWARE).to_bytes(4)
SMALLEST_PNG = 4096
"""No figure has fewer bytes, so the files of small images need not be opened."""
_QT_PNG = re.compile(rb"IHDR(.{4})(.{4})\x08\x02.{11}pHYs.{13}\0\0.\0IDAT(.*)", re.DOTALL)
_UNMARKED_THEMES = {
    bytes.fromhex(card): (bytes.fromhex(window), bytes.fromhex(text))
    for card, window, text in (("ffffff", "eef0f4", "1a2030"), ("1c212b", "12151c", "e9edf5"))
}
"""The colours in the PNGs that linviz wrote without a mark: a card's, the window's and text's."""

_GIF_FRAME_MILLISECONDS, _GIF_END_MILLISECONDS = 140, 2_500


def is_exported_csv(stream: IO[bytes]) -> bool:
    return bool(_CSV_HEADER.match(stream.read(100).removeprefix(codecs.BOM_UTF8)))


def _array_names(stream: IO[bytes]) -> list[str]:
    with ZipFile(stream) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist()]


def is_exported_weights_or_map(stream: IO[bytes]) -> bool:
    names = _array_names(stream)
    return names[-len(_WEIGHTS_END) :] == _WEIGHTS_END or names == ["points", "images"]


def is_converted_set(stream: IO[bytes]) -> bool:
    return _array_names(stream) == _CONVERTED


def marked(content: bytes) -> bytes:
    """A PNG with linviz named as its software. Anything else is returned as it is."""
    if not content.startswith(_PNG_START):
        return content
    return content[:_PNG_HEADER_END] + _PNG_MARK + content[_PNG_HEADER_END:]


def is_exported_png(stream: IO[bytes]) -> bool:
    head = stream.read(1024)
    return head.startswith(_PNG_MARK, _PNG_HEADER_END) or _is_unmarked_export(head, stream)


def _is_unmarked_export(head: bytes, stream: IO[bytes]) -> bool:
    """Whether Qt wrote this PNG, and it shows a pane or the window in linviz's exact colours."""
    found = _QT_PNG.match(head, 12)
    if not found:
        return False
    width, height = int.from_bytes(found[1]), int.from_bytes(found[2])
    card = zlib.decompressobj().decompress(found[3], 4)[1:]  # The first pixel.
    if card not in _UNMARKED_THEMES or not 600 <= max(width, height) <= 8192:
        return False
    stream.seek(0)
    pixels = np.asarray(Image.open(stream, formats=["PNG"])).view("V3")[..., 0]
    window, text = _UNMARKED_THEMES[card]
    has_title = (pixels[: max(100, height // 4), : width // 2] == np.void(text)).sum() >= 20
    is_pane = has_title and (width >= 1920 or height >= 1080)
    ground = card if is_pane and pixels[-1, -1] == np.void(card) else window
    return bool((pixels[0] == np.void(card)).all() and (pixels[-1] == np.void(ground)).all())


def is_exported_gif(stream: IO[bytes]) -> bool:
    """Whether it has the width and the timing of the animation of the templates."""
    image = Image.open(stream, formats=["GIF"])
    timing = (_GIF_FRAME_MILLISECONDS, _GIF_END_MILLISECONDS)
    if image.width < 408 or image.info.get("loop") != 0 or image.info.get("duration") not in timing:
        return False
    image.seek(getattr(image, "n_frames", 1) - 1)
    return bool(image.info["duration"] == _GIF_END_MILLISECONDS)
