"""Size limits. Readers check a file's declared sizes against them before using memory."""

from linviz.files.safety import BadFileError

MAX_IMAGES = 2_000_000
MAX_PIXEL_BYTES = 4 << 30
MAX_CLASSES = 1_000
MIN_SIDE, MAX_SIDE = 2, 128
DEFAULT_SIDE = 32
SMALL_PHOTO = 64
"""Pictures that all have the same size are not scaled, if no side is longer than this."""
MAX_PHOTO_PIXELS = 100_000_000
MAX_PHOTO_BYTES = 512 << 20

_BOMB_RATIO = 200
_BOMB_FLOOR = 256 << 20


def check_amount(images: int, values: int) -> None:
    if images > MAX_IMAGES:
        raise BadFileError(f"it claims {images:,} images, and the limit is {MAX_IMAGES:,}")
    if values > MAX_PIXEL_BYTES:
        raise BadFileError(
            f"it claims {values / 2**30:,.1f} GiB of pixels, "
            f"and the limit is {MAX_PIXEL_BYTES >> 30} GiB"
        )


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse a decompression bomb: a small file that unpacks to a huge one."""
    if unpacked > max(_BOMB_FLOOR, _BOMB_RATIO * packed):
        raise BadFileError(
            f"{packed:,} bytes would unpack to {unpacked:,} or more, "
            "which looks like a decompression bomb"
        )
