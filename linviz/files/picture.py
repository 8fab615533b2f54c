"""Decoding one picture file: turned upright, in RGB, and with white behind any transparency."""

import io
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from linviz.files import limits
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.arrays import Bytes, Shape

SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .webp .bmp .tif .tiff .gif .heic .heif".split()  # noqa: SIM905
)
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "HEIF")
_PNG_KEY_SCALES = {"L;2": 85, "L;4": 17}


@cache
def _set_up_pillow() -> None:
    import pi_heif

    pi_heif.register_heif_opener()
    # `decode` applies its own limit on the number of pixels.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode(data: bytes, wanted_side: int) -> Image.Image:
    """Decode to RGB. For speed, a large JPEG is reduced, but stays well above `wanted_side`."""
    _set_up_pillow()
    if not data:
        raise BadFileError("it is empty")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        side = max(4 * wanted_side, 2 * limits.SMALL_PHOTO)
        image.draft(None, (side, side))
        if image.width * image.height > limits.MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
    except UnidentifiedImageError:
        raise BadFileError("it is not a JPEG, PNG, WebP, BMP, TIFF, GIF or HEIC picture") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise BadFileError(
            f"it claims more than {limits.MAX_PHOTO_PIXELS // 10**6} megapixels, which is the limit"
        ) from None
    _rescale_colour_key(image)
    ImageOps.exif_transpose(image, in_place=True)
    return _to_rgb(image)


def _rescale_colour_key(image: Image.Image) -> None:
    """Convert a PNG's transparent colour to 8 bits. Pillow converts only the pixels."""
    key = image.info.get("transparency")
    if image.format != "PNG" or key is None:
        return
    stored = getattr(image, "tile")[0].args  # noqa: B009
    if stored in _PNG_KEY_SCALES and key < 16:
        image.info["transparency"] = key * _PNG_KEY_SCALES[stored]
    elif stored == "RGB;16B":
        image.info["transparency"] = tuple(value >> 8 for value in key)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        white = 65535 if image.mode != "F" or values.max() > 255 else 255 if values.max() > 1 else 1
        grey = np.clip(np.rint(np.nan_to_num(values) * np.float32(255 / white)), 0, 255)
        grey[values == image.info.get("transparency", -1)] = 255
        image = Image.fromarray(grey.astype(np.uint8))
    elif image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        with suppress(ImageCms.PyCMSError):  # With a bad profile, convert without it below.
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        white_page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white_page, image.convert("RGBA"))
    return image.convert("RGB")


def fit(image: Image.Image, shape: Shape) -> Bytes:
    """Crop about the centre to the shape's proportions, and scale to it."""
    height, width, channels = shape
    scale = min(image.width / width, image.height / height)
    left = max(0.0, (image.width - width * scale) / 2)
    top = max(0.0, (image.height - height * scale) / 2)
    box = (left, top, image.width - left, image.height - top)
    fitted = image.resize((width, height), Image.Resampling.LANCZOS, box, reducing_gap=3)
    return np.asarray(fitted.convert("L" if channels == 1 else "RGB")).reshape(shape)


def check_file_size(size: int) -> None:
    if size > limits.MAX_PHOTO_BYTES:
        raise BadFileError(
            f"it is larger than {limits.MAX_PHOTO_BYTES >> 20} MiB, which is the limit"
        )


def read_picture(source: Path | bytes, shape: Shape) -> Bytes:
    """Read a picture from a file or from bytes, cropped and scaled to a data set's `shape`."""
    with reading(source.name if isinstance(source, Path) else "the picture"):
        if isinstance(source, Path):
            check_file_size(source.stat().st_size)
            source = source.read_bytes()
        return fit(decode(source, max(shape)), shape)
