"""Reading a reply on a thread of its own, so that Cancel works while a server stalls."""

import queue
import threading
from collections.abc import Generator
from contextlib import closing, suppress

from linviz.files.remote.reply import Piece, read_pieces

TICK = 0.05
"""Seconds between chances to cancel."""


def transfer(address: str, offset: int, size: int) -> Generator[Piece | None, None, None]:
    """Like `read_pieces`, but yields None whenever nothing has come for a `TICK`.

    Closing it abandons the thread, which touches no file and ends when its read returns.
    """
    arrived: queue.Queue[Piece | Exception | None] = queue.Queue(maxsize=64)
    abandoned = threading.Event()

    def hand_over(item: Piece | Exception | None) -> None:
        while not abandoned.is_set():
            with suppress(queue.Full):
                return arrived.put(item, timeout=TICK)

    def read() -> None:
        try:
            with closing(read_pieces(address, offset, size)) as pieces:
                for piece in pieces:
                    hand_over(piece)
                    if abandoned.is_set():
                        return
            hand_over(None)
        except Exception as error:
            hand_over(error)

    threading.Thread(target=read, name="linviz-download", daemon=True).start()
    try:
        while True:
            try:
                item = arrived.get(timeout=TICK)
            except queue.Empty:
                yield None
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        abandoned.set()
