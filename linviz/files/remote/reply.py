"""Asking one server for a file. This is the only code in linviz that uses the network."""

import re
import ssl
import time
import zlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException, HTTPResponse
from itertools import chain
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import truststore

from linviz.version import __version__

TIMEOUT = 20.0
"""Seconds to wait for a server that sends nothing."""

Piece = tuple[int, bytes]
"""A position in the file, and the bytes that begin there."""

_BLOCK = 1 << 16
_START = 1 << 10
"""Enough of a reply to tell a web page, or one layer of gzip from two."""
_GZIP_MAGIC = b"\x1f\x8b\x08"
_GZIP_FORMAT = zlib.MAX_WBITS | 16
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body)", re.IGNORECASE)
_BUSY = (408, 429, 500, 502, 503, 504)
_CUT = "the connection stalled or was cut"


class MirrorError(Exception):
    """Says why a server did not deliver, to follow its address in a message."""


class WrongFileError(MirrorError):
    """What the server sent is not part of the file."""


class TemporaryError(MirrorError):
    """Asking again may help, after `wait` seconds if the server named a time."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


def read_pieces(address: str, offset: int, size: int) -> Generator[Piece, None, None]:
    """The rest of a file of `size` bytes, or a `MirrorError`.

    The pieces begin at `offset`, or at 0 if the server cannot resume. This blocks.
    """
    try:
        with _ask(address, offset, size) as reply:
            position = offset if reply.status == 206 else 0
            for block in _file_blocks(reply, address, size):
                yield position, block[: size - position]
                position += len(block)
                if position >= size:
                    return
            if reply.chunked:  # The server marked this as the end, so nothing was cut.
                raise _wrong_size(position, size)
            raise TemporaryError(_CUT)
    except zlib.error as error:
        raise WrongFileError("its compressed reply is damaged") from error
    except (OSError, HTTPException) as error:
        raise TemporaryError(_CUT) from error


def _is_gzip_file(address: str) -> bool:
    return address.partition("?")[0].endswith((".gz", ".tgz"))


def _ask(address: str, offset: int, size: int) -> HTTPResponse:
    """A reply with the whole file, or one with status 206 and exactly the rest from `offset`."""
    headers = {
        "User-Agent": f"linviz/{__version__}",
        # Some servers unpack a .gz file for a client that does not accept gzip.
        "Accept-Encoding": "gzip" if _is_gzip_file(address) else "identity",
    }
    if offset:
        headers["Range"] = f"bytes={offset}-"
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        reply = urlopen(Request(address, headers=headers), timeout=TIMEOUT, context=context)
    except HTTPError as error:
        error.close()
        if offset and error.code == 416:
            return _ask(address, 0, size)
        raise _refusal(error) from error
    except (OSError, HTTPException, ValueError) as error:
        raise _no_reply(error.reason if isinstance(error, URLError) else error) from error
    sent_range = reply.headers.get("Content-Range", "")
    if (
        offset
        and reply.status == 206
        and not re.fullmatch(rf"bytes {offset}-\d+/{size}", sent_range)
    ):
        reply.close()
        return _ask(address, 0, size)
    return reply


def _refusal(error: HTTPError) -> MirrorError:
    message = f"the server answered {error.code}"
    if error.code not in _BUSY:
        return MirrorError(message)
    retry_after, wait = error.headers.get("Retry-After", "").strip(), 0.0
    with suppress(ValueError, OverflowError):  # It is a date, or a number of seconds.
        date = parsedate_tz(retry_after)
        wait = mktime_tz(date) - time.time() if date else int(retry_after)
    return TemporaryError(message, wait)


def _no_reply(reason: object) -> MirrorError:
    if isinstance(reason, ssl.SSLCertVerificationError):
        detail = str(getattr(reason, "verify_message", reason)).rstrip(".")
        return MirrorError(f"its certificate is not trusted ({detail})")
    if isinstance(reason, ConnectionResetError | ssl.SSLEOFError):
        return TemporaryError(_CUT)
    if isinstance(reason, ssl.SSLError):
        return MirrorError("no secure connection could be made")
    return MirrorError("no answer")


def _wrong_size(sent: int, size: int) -> WrongFileError:
    return WrongFileError(f"it sent something else: {sent:,} bytes in place of {size:,}")


def _file_blocks(reply: HTTPResponse, address: str, size: int) -> Iterator[bytes]:
    """The body as the file's own bytes. Raises if its start shows it to be something else."""
    length, whole = reply.length, reply.status != 206
    blocks: Iterator[bytes] = iter(lambda: reply.read1(_BLOCK), b"")
    start, blocks = _peek(blocks, min(size, _START))
    if "gzip" in reply.headers.get("Content-Encoding", "").lower() and _is_wrapped(start, address):
        length = None
        start, blocks = _peek(_unpacked(blocks), min(size, _START))
    if whole and length != size:
        if _WEB_PAGE.match(start):
            raise WrongFileError("it sent a web page in place of the file")
        if length is not None:
            raise _wrong_size(length, size)
    return blocks


def _peek(blocks: Iterator[bytes], count: int) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `count` bytes, if there are so many, and all the blocks again."""
    start = b""
    while len(start) < count and (block := next(blocks, b"")):
        start += block
    return start, chain([start], blocks)


def _is_wrapped(start: bytes, address: str) -> bool:
    """Whether a body marked as gzip was compressed in transit.

    Many servers put that mark on a .gz file that they send as it is. Such a file was compressed
    in transit only if there is a second layer of gzip inside the first.
    """
    if not start.startswith(_GZIP_MAGIC):
        return False
    if not _is_gzip_file(address):
        return True
    return zlib.decompressobj(_GZIP_FORMAT).decompress(start, len(_GZIP_MAGIC)) == _GZIP_MAGIC


def _unpacked(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpacks a block at a time, so that a reply cannot fill the memory."""
    unpacker = zlib.decompressobj(_GZIP_FORMAT)
    for block in blocks:
        while not unpacker.eof and (unpacked := unpacker.decompress(block, _BLOCK)):
            yield unpacked
            block = unpacker.unconsumed_tail
