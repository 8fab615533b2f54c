"""Which pictures of a set are decoded, to which pixels, and on what scale."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from linviz.files import picture
from linviz.files.plain_png import PngStack
from linviz.files.readers import read_dataset
from linviz.learn.data.picture_scale import Depth, Scale
from linviz.learn.data.reading import Reading
from linviz.learn.data.roster import Roster
from tests.files.builders import encoded, png_bytes, put, refusal

FIRST = Reading(rules=1)
RAMP = np.linspace(0, 1, 64).reshape(8, 8)


def write_set(root, contents, suffix="png"):
    """The first half of the files are class a, and the rest class b."""
    for n, content in enumerate(contents):
        put(root / "ab"[2 * n // len(contents)] / f"{n}.{suffix}", content)
    return root


def ramps(peak, dtype):
    """Four pictures, of which only the first reaches the peak."""
    return np.rint([RAMP * peak / n for n in (1, 2, 3, 4)]).astype(dtype)


@pytest.mark.parametrize(
    ("suffix", "kind", "mode"),
    [("avif", "AVIF", "RGB"), ("pgm", "PPM", "L"), ("ppm", "PPM", "RGB"), ("pbm", "PPM", "1")],
)
def test_newer_formats_are_skipped_only_by_the_first_rules(tmp_path, suffix, kind, mode):
    halves = np.repeat([[0] * 8 + [255] * 8], 16, 0).astype(np.uint8)
    write_set(tmp_path, [encoded(halves)] * 2)
    put(tmp_path / "b" / f"new.{suffix}", encoded(Image.fromarray(halves).convert(mode), kind))
    assert np.abs(read_dataset(tmp_path).images[2, ..., 0].astype(int) - halves).max() < 12
    first = read_dataset(tmp_path, choices=FIRST)
    assert (len(first), [skip.path for skip in first.skipped]) == (2, [f"b/new.{suffix}"])


def test_a_photo_with_a_mistyped_exif_tag_is_upright(tmp_path):
    tags = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4)
    upright = np.rint(RAMP * 255).astype(np.uint8)
    write_set(tmp_path, [encoded(upright)] * 2)
    put(tmp_path / "b" / "turned.jpg", encoded(np.rot90(upright), "JPEG", exif=exif, quality=98))
    assert np.abs(read_dataset(tmp_path).images[2, ..., 0].astype(int) - upright).max() < 6
    assert len(read_dataset(tmp_path, choices=FIRST)) == 2


@pytest.mark.parametrize(
    ("kind", "dtype", "peak", "white"),
    [
        ("PNG", np.uint16, 4000, 4095),
        ("TIFF", np.uint16, 1023, 1023),
        ("PPM", np.uint16, 16000, 16383),
        ("PNG", np.uint16, 250, 255),
        ("PNG", np.uint8, 16, 16),
        ("PPM", np.uint8, 15, 15),
        ("BMP", np.uint8, 1, 1),
        ("PNG", np.uint16, 30000, 65535),
        ("PNG", np.uint8, 30, 255),
    ],
)
def test_one_scale_for_the_whole_set(tmp_path, kind, dtype, peak, white):
    values, full = ramps(peak, dtype), np.iinfo(dtype).max
    write_set(tmp_path, [encoded(image, kind) for image in values])
    now, first = (
        read_dataset(tmp_path),
        read_dataset(tmp_path, choices=FIRST) if kind != "PPM" else None,
    )
    assert np.abs(now.images[..., 0] - values * (255 / white)).max() <= 0.501
    assert np.array_equal(read_dataset(tmp_path).images, now.images)
    assert (f"0–{white}," in now.reading.sentence) == (white != full)
    query = picture.read_picture(encoded(values[3], kind), now.shape, now.reading.scale)
    assert np.array_equal(query, now.images[3])
    if first:
        assert np.abs(first.images[..., 0] - values * (255 / full)).max() <= 0.501
        assert (first.fingerprint == now.fingerprint) == (white == full)
        assert Roster.of(first).shared_with(Roster.of(now)) == 1


def test_12_bit_colour_keeps_its_low_bits(tmp_path):
    values = np.random.default_rng(0).integers(0, 4096, (2, 4, 4, 3)).astype(">u2")
    write_set(tmp_path, [png_bytes(4, 4, 16, 2, [r.tobytes() for r in image]) for image in values])
    assert np.abs(read_dataset(tmp_path).images - values * (255 / 4095)).max() <= 0.501


@pytest.mark.parametrize(("dtype", "peak"), [(np.uint16, 4000), (np.uint8, 16)])
def test_an_ordinary_photo_added_to_a_low_range_set_changes_no_other(tmp_path, dtype, peak):
    before = read_dataset(write_set(tmp_path, [encoded(image) for image in ramps(peak, dtype)]))
    put(tmp_path / "b" / "new.png", encoded(np.full((8, 8, 3), 90, np.uint8)))
    after = read_dataset(tmp_path).images
    assert np.array_equal(after[:4], before.images)
    assert (after[4] == 90).all()


def test_black_pictures_in_an_ordinary_set_stay_black(tmp_path):
    photos = [encoded(image, "JPEG") for image in ramps(255, np.uint8)]
    write_set(tmp_path, [encoded(np.full((8, 8), 9, np.uint8)), *photos])
    assert (read_dataset(tmp_path).images[0] == 9).all()


@pytest.mark.parametrize(
    ("dtype", "value", "seen"), [(np.uint16, 819, 51), (np.uint16, 25700, 100), (np.uint8, 9, 9)]
)
def test_a_query_gets_the_scale_only_if_it_is_like_the_set(dtype, value, seen):
    query = encoded(np.full((4, 4), value, dtype))
    assert (picture.read_picture(query, (2, 2, 1), Scale(Depth.DEEP, 4095)) == seen).all()


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9), st.sampled_from(["L", "RGB"]))
def test_stacked_pngs_decode_as_they_do_alone(seed, height, width, mode):
    random = np.random.default_rng(seed)
    stack, alone = PngStack((height, width, 3), mode), []
    for _ in range(3):
        rows = random.integers(0, 256, (height, 1 + width * len(mode)), np.uint8)
        rows[:, 0] %= 5  # Every filter, also in the first row.
        chunk = b"IDAT" + zlib.compress(rows.tobytes())
        plain = encoded(Image.new(mode, (width, height)))
        framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        data = plain[:33] + framed + plain[-12:]
        assert stack.add(data)
        assert not stack.add(data[:-20])
        alone.append(np.atleast_3d(Image.open(io.BytesIO(data))))
    assert np.array_equal(stack.decode(), alone)


def test_a_transparent_png_is_not_stacked():
    assert not PngStack((2, 2, 3), "L").add(encoded(np.zeros((2, 2), np.uint8), transparency=0))


def zipped(path, names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, encoded(np.full((8, 8), 99, np.uint8)))
    return path


@pytest.mark.parametrize("encoding", ["cp437", "cp850", "utf-8"])
def test_zip_names_without_the_utf8_flag(tmp_path, encoding):
    name = "éléphant".encode(encoding)
    path = zipped(tmp_path / "set.zip", ["chat/0.png", "x" * len(name) + "/0.png"])
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert read_dataset(path).classes == ("chat", "éléphant")


def mark_as_deflate64(path, count):
    stored = b"\x14\0\0\0\0\0"  # In the directory: the version, the flags and the method.
    start = b"PK\1\2\x14" + bytes([zipfile.ZipInfo().create_system])
    path.write_bytes(
        path.read_bytes().replace(start + stored, start + stored[:4] + b"\x09\0", count)
    )
    return path


def test_deflate64_is_named(tmp_path):
    names = ["a/0.png", "a/1.png", "b/0.png"]
    assert "Deflate64" in refusal(mark_as_deflate64(zipped(tmp_path / "all.zip", names), 3))
    partly = read_dataset(mark_as_deflate64(zipped(tmp_path / "one.zip", names), 1))
    assert len(partly) == 2
    assert "Unpack the zip" in partly.skipped[0].reason
