"""Listing the files of a folder or an archive, so that readers can treat both alike."""

import gc
import gzip
import os
import re
import shutil
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import IO, cast

from linviz.files import limits
from linviz.files.safety import BadFileError, cause
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import TEST, TRAIN, VALIDATION, Skipped

_ZIPS = (".zip", ".tm")  # A .tm file is a Teachable Machine project.
ARCHIVES = (*_ZIPS, ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "@eadir", "__pycache__"}
_DEFLATE64 = 9
_COARSE_TICK, _FINE_TICK = 2 * 10**9, 10**8
"""The most nanoseconds for which a file system's clock may stand still. FAT's is coarse."""
_PART_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "t10k"), TEST),
}
_ANY_PART_WORD = re.compile("|".join(_PART_WORDS))


def part_in_name(name: str) -> int | None:
    """The part (TRAIN, VALIDATION or TEST) in a name such as `seg_test` or `mnist_val.csv`."""
    if not _ANY_PART_WORD.search(name.lower()):  # A quick answer for most of a large set's files.
        return None
    words = re.findall(r"t10k|[a-z]+", name.lower())
    return next((_PART_WORDS[word] for word in reversed(words) if word in _PART_WORDS), None)


def without_part(name: str) -> str:
    """The name without its word for the part: `seg` for both `seg_train` and `seg_test`."""
    return "-".join(w for w in re.findall(r"[a-z0-9]+", name.lower()) if part_in_name(w) is None)


def printable(name: str) -> str:
    """A file name with its undecodable bytes replaced, so that it can be printed and saved."""
    return name if name.isascii() else name.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class FileEntry:
    """One file, on the disk or inside an archive."""

    segments: tuple[str, ...]
    """The folder names and the file name, relative to the listed folder or archive."""
    size: int
    open: Callable[[], IO[bytes]]
    path: str = ""
    """Where it is on the disk. Empty for a file in an archive."""
    stamp: int = 0
    """A number that changes whenever the file does. 0 if only its content can tell."""
    name: str = field(init=False, compare=False)
    """The file's name in lower case, for matching."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.segments[-1].lower())

    def __str__(self) -> str:
        return "/".join(self.segments)

    def read(self) -> bytes:
        if self.path:  # For a small file, making a file object takes as long as reading it.
            descriptor = os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                if len(content := os.read(descriptor, self.size + 1)) == self.size:
                    return content
            finally:
                os.close(descriptor)
        with self.open() as stream:
            return stream.read()

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        """Open the file, and decompress it if it is gzipped.

        The first bytes decide, because browsers may unpack a download and keep its .gz name.
        """
        with self.open() as stream:
            packed = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream


@dataclass(frozen=True)
class FileListing:
    """The files found in a folder or an archive, or a single file."""

    name: str
    entries: list[FileEntry]
    skipped: list[Skipped]
    chosen: str = ""
    """If the user opened one file of the set instead of its folder, that name in lower case."""
    archive: str = ""
    """The path of the archive that holds the files, if one does."""
    other_sets: tuple[Skipped, ...] = ()
    """Data sets among the files that were passed over."""


def _is_hidden_or_system(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _open_file(path: str | Path) -> IO[bytes]:
    return open(path, "rb")


def file_entry(path: str | Path, segments: tuple[str, ...]) -> FileEntry:
    return FileEntry(segments, os.path.getsize(path), partial(_open_file, path), str(path))


def _stamped_entry(item: os.DirEntry[str], segments: tuple[str, ...], now: int) -> FileEntry:
    """A file that has just changed gets no stamp: it could change again within the same tick."""
    path, status = item.path, item.stat()
    size, modified, changed = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    stamp = 0
    # A time that is not a multiple of 10 ms shows that the clock is a fine one.
    if max(modified, changed) < now - (_FINE_TICK if changed % 10**7 else _COARSE_TICK):
        stamp = hash(
            (zlib.crc32(path.encode(errors="replace")), status.st_ino, size, modified, changed)
        )
    return FileEntry(segments, size, partial(_open_file, path), path, stamp)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's garbage collector would go through a large set's entries again and again."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@collector_paused()
def list_folder(
    root: Path, report: Report, recursive: bool = True, chosen: str = ""
) -> FileListing:
    entries: list[FileEntry] = []
    skipped: list[Skipped] = []
    now = time.time_ns()

    def visit(folder: str, above: tuple[str, ...], ancestors: frozenset[str]) -> None:
        real = os.path.realpath(folder)
        if real in ancestors:  # A symbolic link to a parent folder would loop for ever.
            return
        for item in list(os.scandir(folder)):
            if _is_hidden_or_system(item.name):
                continue
            segments = (*above, printable(item.name))
            try:
                if item.is_file():
                    entries.append(_stamped_entry(item, segments, now))
                elif not item.is_dir():
                    skipped.append(Skipped("/".join(segments), "it is a broken link or not a file"))
                elif recursive:
                    visit(item.path, segments, ancestors | {real})
            except OSError as error:
                skipped.append(Skipped("/".join(segments), cause(error)))
            if len(entries) % 500 == 0:
                report(0, f"Looking through {len(entries):,} files")
                limits.check_amount(len(entries), 0)

    visit(str(root), (), frozenset())
    return FileListing(
        printable(root.name), sorted(entries, key=attrgetter("segments")), skipped, chosen
    )


def _member_segments(name: str) -> tuple[str, ...] | None:
    segments = tuple(printable(part) for part in re.split(r"[/\\]", name) if part not in ("", "."))
    return None if not segments or any(map(_is_hidden_or_system, segments)) else segments


def _temporary_copy(entry: FileEntry, stack: ExitStack) -> IO[bytes]:
    copy = stack.enter_context(tempfile.TemporaryFile(prefix="linviz-"))  # noqa: SIM115
    with entry.open() as stream:
        shutil.copyfileobj(stream, copy)
    return copy


def _deflate64_error() -> BadFileError:
    return BadFileError(
        "it is zipped with Deflate64, which Windows uses for large zips and linviz cannot unpack. "
        "Unpack the zip with Windows Explorer, 7-Zip or unzip, and open the folder"
    )


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type == _DEFLATE64:
        raise _deflate64_error()
    return archive.open(member)


def zip_members(entry: FileEntry, stack: ExitStack) -> list[FileEntry]:
    """The files in a zip, sorted by their paths in it. They can be read until `stack` closes."""
    # Inside another archive, every step backwards would unpack the zip from its start.
    file = stack.enter_context(entry.open()) if entry.path else _temporary_copy(entry, stack)
    try:
        archive = stack.enter_context(zipfile.ZipFile(file, metadata_encoding="utf-8"))
    except UnicodeDecodeError:  # macOS writes UTF-8 without saying so, and Windows a DOS code page.
        archive = stack.enter_context(zipfile.ZipFile(file, metadata_encoding="cp850"))
    members = [member for member in archive.infolist() if not member.is_dir()]
    limits.check_expansion(entry.size, sum(member.file_size for member in members))
    limits.check_amount(len(members), 0)
    if any(member.flag_bits & 1 for member in members):
        raise BadFileError("it needs a password. Unpack it and open the folder")
    if {member.compress_type for member in members if member.file_size} == {_DEFLATE64}:
        raise _deflate64_error()
    entries = [
        FileEntry(segments, member.file_size, partial(_open_member, archive, member))
        for member in members
        if (segments := _member_segments(member.filename))
    ]
    return sorted(entries, key=lambda entry: entry.segments)


def _check_tar_end(rest: IO[bytes], packed: int) -> None:
    """Check that only zero padding follows the last file.

    tarfile treats a damaged or missing header as the end of the archive, and stops before the
    compressed stream's checksum. Reading the rest detects both kinds of damage.
    """
    padding = 0
    while block := rest.read(1 << 20):
        padding += len(block)
        limits.check_expansion(packed, padding)
        if block.strip(b"\0"):
            raise BadFileError("it is damaged: only some of its files can be found")
    if not padding:
        raise BadFileError("it is cut short")


def _tar_entries(
    path: Path, stack: ExitStack, report: Report
) -> tuple[list[FileEntry], list[Skipped]]:
    """Unpack into a temporary folder, because a compressed tar can only be read in order."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="linviz-")))
    entries: list[FileEntry] = []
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
            segments = _member_segments(member.name)
            if segments and member.isfile():
                copy = folder / str(len(entries))  # The member's own path could be unsafe.
                with copy.open("wb") as target:
                    shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), target)
                entries.append(replace(file_entry(copy, segments), path=""))
            elif segments and not member.isdir():
                skipped.append(Skipped("/".join(segments), "it is a link, not a file"))
        _check_tar_end(cast(IO[bytes], archive.fileobj), packed)
    return entries, skipped


def list_archive(path: Path, stack: ExitStack, report: Report) -> FileListing:
    suffix = next(suffix for suffix in ARCHIVES if path.name.lower().endswith(suffix))
    skipped: list[Skipped] = []
    if suffix in _ZIPS:
        entries = zip_members(file_entry(path, (path.name,)), stack)
    else:
        entries, skipped = _tar_entries(path, stack, report)
        entries.sort(key=lambda entry: entry.segments)
    return FileListing(printable(path.name[: -len(suffix)]), entries, skipped, archive=str(path))
