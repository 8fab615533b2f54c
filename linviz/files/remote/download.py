"""Fetching the catalogue's files. This is the only code in linviz that uses the network."""

import hashlib
import logging
import shutil
import threading
from pathlib import Path

from linviz.files.places import cache_folder
from linviz.files.remote.catalogue import REMOTES, RemoteFile
from linviz.files.safety import cause, make_folder, reading, writing
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Cancelled, Report, stage

TIMEOUT = 20.0
"""Seconds to wait for a mirror that sends nothing, before trying the next."""


class DownloadError(LinvizError):
    """Every mirror failed. `install_files` takes the files if the user fetches them by hand."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


def download_folder(name: str) -> Path:
    return cache_folder() / "downloads" / name


def missing_files(name: str) -> list[RemoteFile]:
    return [file for file in REMOTES[name].files if not _is_there(download_folder(name), file)]


def _is_there(folder: Path, file: RemoteFile) -> bool:
    try:
        return (folder / file.name).stat().st_size == file.size
    except OSError:
        return False


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _matches(path: Path, file: RemoteFile) -> bool:
    with reading(path):
        return path.is_file() and path.stat().st_size == file.size and _sha256(path) == file.sha256


class _Transfer(threading.Thread):
    """Downloads one file from one mirror.

    It has its own thread, so that Cancel works at once even if the connection has stalled. It also
    serves as pooch's progress bar, which needs `total`, `update`, `reset` and `close`.
    """

    def __init__(self, url: str, file: RemoteFile, folder: Path) -> None:
        super().__init__(name="linviz-download", daemon=True)
        self._url, self._file, self._folder = url, file, folder
        self.received = self.total = 0
        self.abandoned = False
        self.failure = ""

    def update(self, count: int) -> None:
        self.received += count
        if self.abandoned:
            raise Cancelled
        if self.received > 2 * self._file.size + (1 << 20):
            raise ValueError  # Far too long to be the right file; `run` reports a wrong checksum.

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.received = self._file.size

    def run(self) -> None:
        import pooch  # Imported here, because pooch and requests would slow every start.
        import requests

        pooch.get_logger().setLevel(logging.WARNING)
        fetch = pooch.HTTPDownloader(progressbar=self, chunk_size=1 << 16, timeout=TIMEOUT)
        try:
            known = f"sha256:{self._file.sha256}"
            pooch.retrieve(self._url, known, self._file.name, self._folder, downloader=fetch)
        except Cancelled:
            self.failure = "cancelled"
        except requests.HTTPError as error:
            self.failure = f"the server answered {getattr(error.response, 'status_code', '')}"
        except requests.RequestException:
            answered = self.total or self.received
            self.failure = "the connection stalled or was cut" if answered else "no answer"
        except OSError as error:
            self.failure = f"it could not be stored: {cause(error)}"
        except Exception:
            self.failure = "it sent something else: the checksum differs"


def _fetch(url: str, file: RemoteFile, folder: Path, report: Report) -> str:
    """Download one file. Returns why that failed, or an empty string on success."""
    transfer = _Transfer(url, file, folder)
    transfer.start()
    try:
        while transfer.is_alive():
            received = min(transfer.received, file.size)
            text = f"Downloading {file.name}: {received / 1e6:.0f} of {file.size / 1e6:.0f} MB"
            report(received / file.size, text)
            transfer.join(0.05)
    finally:
        transfer.abandoned = True
    return transfer.failure


def download(name: str, report: Report) -> Path:
    """Download any of the set's files that are missing or damaged, and return their folder."""
    remote, folder = REMOTES[name], make_folder(download_folder(name))
    done = 0
    for file in remote.files:
        file_report = stage(report, done / remote.size, (done + file.size) / remote.size)
        done += file.size
        if _matches(folder / file.name, file):
            continue
        failures = []
        for mirror in remote.mirrors:
            failure = _fetch(mirror + file.name, file, folder, file_report)
            if not failure:
                break
            failures.append(f"{mirror}{file.name}: {failure}")
        else:
            wanted = ", ".join(other.name for other in missing_files(name) or [file])
            raise DownloadError(
                f"{remote.title} could not be downloaded.\n" + "\n".join(failures) + "\n"
                f"Fetch {wanted} by hand, then open it in linviz or put it in {folder}",
                name,
            )
    return folder


def install_files(name: str, path: Path) -> None:
    """Copy files that the user downloaded by hand into the cache, if their checksums match.

    `path` is their folder, or any one of them.
    """
    remote, folder = REMOTES[name], make_folder(download_folder(name))
    beside, lacking = path if path.is_dir() else path.parent, []
    for file in remote.files:
        if _matches(folder / file.name, file):
            continue
        if found := next((c for c in (path, beside / file.name) if _matches(c, file)), None):
            with found.open("rb") as source, writing(folder / file.name) as target:
                shutil.copyfileobj(source, target)
        else:
            lacking.append(f"{file.name} ({file.size:,} bytes)")
    if lacking:
        raise DownloadError(
            f"{path.name} does not complete {remote.title}. "
            f"Still needed, with the official checksum: {', '.join(lacking)}.",
            name,
        )
