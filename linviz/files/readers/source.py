"""A folder, an archive or a single file, as one list of files that every reader can use."""

import gzip
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from linviz.files import limits
from linviz.files.safety import BadFileError, cause
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import TEST, TRAIN, VALIDATION, Skipped

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "@eadir", "__pycache__"}
_PART_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "t10k"), TEST),
}


def part_named(name: str) -> int | None:
    """The split that a name such as `Train`, `seg_test` or `mnist_val.csv` speaks of."""
    words = re.findall(r"t10k|[a-z]+", name.lower())
    return next((_PART_WORDS[word] for word in reversed(words) if word in _PART_WORDS), None)


def family(name: str) -> str:
    """A name without its split: what `seg_train` and `seg_test` share."""
    return "-".join(w for w in re.findall(r"[a-z0-9]+", name.lower()) if part_named(w) is None)


def printable(name: str) -> str:
    """A file system name that any text file or terminal can hold."""
    return name.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Entry:
    parts: tuple[str, ...]
    """The path below the source."""
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        """The file's name in lower case, for matching."""
        return self.parts[-1].lower()

    def __str__(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        """The content, through gzip if need be. Browsers unpack files and keep their names."""
        with self.open() as stream:
            packed = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream


@dataclass(frozen=True)
class Source:
    name: str
    entries: list[Entry]
    skipped: list[Skipped]
    chosen: str = ""
    """The file that the user pointed at, in lower case, if they did not point at the whole."""


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def file_entry(path: str | Path, parts: tuple[str, ...]) -> Entry:
    return Entry(parts, os.path.getsize(path), lambda: open(path, "rb"))


def folder_source(root: Path, report: Report, deep: bool = True, chosen: str = "") -> Source:
    entries: list[Entry] = []
    skipped: list[Skipped] = []

    def visit(folder: str, above: tuple[str, ...], ancestors: frozenset[str]) -> None:
        real = os.path.realpath(folder)
        if real in ancestors:  # A link that leads back up.
            return
        for item in list(os.scandir(folder)):
            if _is_litter(item.name):
                continue
            parts = (*above, printable(item.name))
            try:
                if item.is_file():
                    entries.append(file_entry(item.path, parts))
                elif not item.is_dir():
                    skipped.append(Skipped("/".join(parts), "it is a broken link or not a file"))
                elif deep:
                    visit(item.path, parts, ancestors | {real})
            except OSError as error:
                skipped.append(Skipped("/".join(parts), cause(error)))
            if len(entries) % 500 == 0:
                report(0, f"Looking through {len(entries):,} files")
                limits.check_amount(len(entries), 0)

    visit(str(root), (), frozenset())
    return Source(printable(root.name), sorted(entries, key=lambda e: e.parts), skipped, chosen)


def _member_parts(name: str) -> tuple[str, ...] | None:
    parts = tuple(printable(part) for part in re.split(r"[/\\]", name) if part not in ("", "."))
    return None if not parts or any(map(_is_litter, parts)) else parts


def _zip_entries(path: Path, stack: ExitStack) -> list[Entry]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
    except UnicodeDecodeError:
        raise BadFileError("its file names are not UTF-8. Unpack it and open the folder") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    limits.check_expansion(path.stat().st_size, sum(member.file_size for member in members))
    limits.check_amount(len(members), 0)
    if any(member.flag_bits & 1 for member in members):
        raise BadFileError("it needs a password. Unpack it and open the folder")
    return [
        Entry(parts, member.file_size, partial(archive.open, member))
        for member in members
        if (parts := _member_parts(member.filename))
    ]


def _check_tar_end(rest: IO[bytes], packed: int) -> None:
    """tarfile takes a damaged or missing header for the end, and stops short of the checksum."""
    padding = 0
    while block := rest.read(1 << 20):
        padding += len(block)
        limits.check_expansion(packed, padding)
        if block.strip(b"\0"):
            raise BadFileError("it is damaged: only some of its files can be found")
    if not padding:
        raise BadFileError("it is cut short")


def _tar_entries(path: Path, stack: ExitStack, report: Report) -> tuple[list[Entry], list[Skipped]]:
    """A packed tar can only be read front to back, so its files wait in a temporary folder."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="linviz-")))
    entries: list[Entry] = []
    skipped: list[Skipped] = []
    packed, unpacked = path.stat().st_size, 0
    if not tarfile.is_tarfile(path):
        raise BadFileError("it is damaged, or is not a tar archive")
    with path.open("rb") as file, tarfile.open(fileobj=file) as archive:
        for member in archive:
            report(file.tell() / packed, "Unpacking")
            unpacked += member.size + 512
            limits.check_expansion(packed, unpacked)
            limits.check_amount(len(entries), 0)
            parts = _member_parts(member.name)
            if parts and member.isfile():
                copy = folder / str(len(entries))  # Never the member's own path.
                with copy.open("wb") as target:
                    shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), target)
                entries.append(file_entry(copy, parts))
            elif parts and not member.isdir():
                skipped.append(Skipped("/".join(parts), "it is a link, not a file"))
        _check_tar_end(cast(IO[bytes], archive.fileobj), packed)
    return entries, skipped


def archive_source(path: Path, stack: ExitStack, report: Report) -> Source:
    suffix = next(suffix for suffix in ARCHIVES if path.name.lower().endswith(suffix))
    entries, skipped = (
        (_zip_entries(path, stack), []) if suffix == ".zip" else _tar_entries(path, stack, report)
    )
    entries.sort(key=lambda entry: entry.parts)
    return Source(printable(path.name[: -len(suffix)]), entries, skipped)
