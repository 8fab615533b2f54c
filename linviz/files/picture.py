"""Decoding one picture file: turned upright, in RGB, and with white behind any transparency."""

import io
import sys
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from linviz.files import limits
from linviz.files.optional_formats import AVIF, HEIC
from linviz.files.safety import BadFileError, reading
from linviz.learn.base.arrays import Array, Bytes, Shape
from linviz.learn.data.picture_scale import LOW_BYTE_PEAK, Depth, Scale
from linviz.learn.data.reading import RULES

_FIRST_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .webp .bmp .tif .tiff .gif .heic .heif".split()  # noqa: SIM905
)
SUFFIXES = _FIRST_SUFFIXES | {".avif", ".pgm", ".ppm", ".pbm", ".pnm"}
_FIRST_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF")
_AVIF_BRANDS = (b"avif", b"avis")
_HEIF_BRANDS = tuple(b"heic heix heim heis hevc hevx hevm hevs mif1 msf1".split())
_LOSSLESS = ("PNG", "BMP", "TIFF", "PPM")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What makes a picture upright, for each EXIF orientation."""
_PNG_KEY_SCALES = {"L;2": 85, "L;4": 17}


@cache
def _set_up_pillow() -> tuple[str, ...]:
    """Returns the formats that plugins add to Pillow's own."""
    # `decode` applies its own limit on the number of pixels.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    if not HEIC.is_available():
        return ()
    import pi_heif

    pi_heif.register_heif_opener()
    return ("HEIF",)


def suffixes(rules: int) -> frozenset[str]:
    """The suffixes that mark a file as a picture under these `Reading.rules`."""
    return _FIRST_SUFFIXES if rules == 1 else SUFFIXES


def _open(data: bytes, wanted_side: int, rules: int) -> ImageFile.ImageFile:
    formats = (*(_FIRST_FORMATS if rules == 1 else _FORMATS), *_set_up_pillow())
    brand = data[8:12] if data[4:8] == b"ftyp" else b""
    if brand in _AVIF_BRANDS and "AVIF" in formats:
        AVIF.require()
    if not data:
        raise BadFileError("it is empty")
    try:
        image = Image.open(io.BytesIO(data), formats=formats)
        side = max(4 * wanted_side, 2 * limits.SMALL_PHOTO)
        image.draft(None, (side, side))
        if image.width * image.height > limits.MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
    except UnidentifiedImageError:
        if brand in _HEIF_BRANDS:  # Only now, since an AVIF file may have one of these too.
            HEIC.require()
        raise BadFileError(
            "it is not a JPEG, PNG, WebP, AVIF, HEIC, BMP, TIFF, GIF, PGM or PPM picture"
        ) from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise BadFileError(
            f"it claims more than {limits.MAX_PHOTO_PIXELS // 10**6} megapixels, which is the limit"
        ) from None
    return image


def decode(
    data: bytes, wanted_side: int, scale: Scale | None = None, rules: int = RULES
) -> tuple[Image.Image, Depth, int]:
    """The picture in RGB, how its values are stored, and a bound on them before any scale.

    For speed, a large JPEG is reduced, but stays well above `wanted_side`.
    """
    file = _open(data, wanted_side, rules)
    deep_colour = _has_deep_colour(file)
    _rescale_colour_key(file)
    if rules == 1:
        ImageOps.exif_transpose(file, in_place=True)
    image = file if rules == 1 else _upright(file)
    rgb = _to_rgb(image)
    if deep_colour:
        depth, peak = Depth.DEEP, _peak(rgb) << 8 | 255
    elif image.mode.startswith(("I", "F")):
        peak = int(np.clip(np.nan_to_num(np.asarray(image)).max(), 0, 65535))
        depth = Depth.DEEP if image.mode != "F" or peak > 255 else Depth.ORDINARY
    elif file.format in _LOSSLESS:
        depth = Depth.GREY if image.mode == "L" else Depth.COLOUR
        first = cast(tuple[int, ...], rgb.getpixel((0, 0)))
        peak = 255 if max(first) > LOW_BYTE_PEAK else _peak(rgb)
    else:
        depth, peak = Depth.ORDINARY, 255
    if scale and scale.applies_to(depth, peak):
        values = np.asarray(image if depth == Depth.DEEP and not deep_colour else rgb)
        if deep_colour:
            values = values * np.uint16(256) + _low_bytes(_open(data, wanted_side, rules))
        rgb = Image.fromarray(_to_bytes(values, scale.white)).convert("RGB")
    return rgb, depth, peak


def _peak(image: Image.Image) -> int:
    return max(high for _, high in cast(tuple[tuple[int, int], ...], image.getextrema()))


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also rewrites the EXIF block, and fails on any mistyped tag."""
    image.load()
    if image.format == "PNG" and not image.info:  # It has no metadata, so save the search.
        return image
    try:
        turn = _TURNS.get(int(image.getexif().get(ExifTags.Base.Orientation, 1)))
    except Exception:  # The pixels are sound, whatever is wrong with the metadata.
        return image
    return image if turn is None else image.transpose(turn)


def _raw_mode(args: object) -> str:
    """How a tile's bytes are laid out, such as `RGB;16B`."""
    return str(args[0] if isinstance(args, tuple) else args)


def _has_deep_colour(file: ImageFile.ImageFile) -> bool:
    return file.format in ("PNG", "TIFF") and _raw_mode(file.tile[0].args).startswith("RGB;16")


def _low_bytes(file: ImageFile.ImageFile) -> Bytes:
    """Pillow keeps only the high byte of 16-bit colours. With the byte order reversed, the low."""

    def reverse(args: Any) -> Any:
        layout, order = _raw_mode(args).split(";16")
        is_little = order == "L" or (order == "N" and sys.byteorder == "little")
        mode = f"{layout};16{'B' if is_little else 'L'}"
        return (mode, *args[1:]) if isinstance(args, tuple) else mode

    file.tile = [tile._replace(args=reverse(tile.args)) for tile in file.tile]
    return np.asarray(_upright(file))


def _to_bytes(values: Array, white: int) -> Bytes:
    scaled = np.rint(np.nan_to_num(values) * np.float32(255 / white))
    return cast(Bytes, np.clip(scaled, 0, 255).astype(np.uint8))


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
        grey = _to_bytes(values, white)
        grey[values == image.info.get("transparency", -1)] = 255
        image = Image.fromarray(grey)
    elif image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        with suppress(ImageCms.PyCMSError):  # With a bad profile, convert without it below.
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        white_page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white_page, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def fit(image: Image.Image, shape: Shape) -> Bytes:
    """Crop about the centre to the shape's proportions, and scale to it."""
    height, width, channels = shape
    if (image.size, image.mode, channels) == ((width, height), "RGB", 3):
        return np.frombuffer(image.tobytes(), np.uint8).reshape(shape)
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


def read_picture(source: Path | bytes, shape: Shape, scale: Scale | None = None) -> Bytes:
    """Read a picture from a file or from bytes, to match a data set's `shape` and `scale`."""
    with reading(source.name if isinstance(source, Path) else "the picture"):
        if isinstance(source, Path):
            check_file_size(source.stat().st_size)
            source = source.read_bytes()
        return fit(decode(source, max(shape), scale)[0], shape)
