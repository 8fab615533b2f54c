"""A server on the loopback address whose folders misbehave as real mirrors do."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from linviz.files.remote import catalogue, download


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, manner, name = self.path.split("/")
        self.server.asked.append(manner)
        content = self.server.files[name]
        body = {
            "page": b"<html>Please sign in</html>",
            "altered": content[::-1],
            "endless": content + bytes(8 << 20),
        }.get(manner, content)
        if manner == "silent":
            self.server.released.wait()
            return
        self.send_response({"redirect": 302, "busy": 503}.get(manner, 200))
        self.send_header("Location", f"/good/{name}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body[: len(body) // 2] if manner in ("cut", "stall") else body)
        if manner == "stall":
            self.server.stalled.set()
            self.server.released.wait()

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.asked = {}, []
        self.stalled, self.released = threading.Event(), threading.Event()

    def offer(self, name, paths, *manners, classes=()):
        """Enter files in the catalogue, with one mirror for each manner of answering."""
        self.files = {path.name: path.read_bytes() for path in paths}
        files = tuple(
            catalogue.RemoteFile(file, len(content), hashlib.sha256(content).hexdigest())
            for file, content in self.files.items()
        )
        mirrors = tuple(f"http://127.0.0.1:{self.server_port}/{manner}/" for manner in manners)
        catalogue.REMOTES[name] = catalogue.Remote(name.upper(), mirrors, files, classes)


def wait_for_transfers():
    for thread in threading.enumerate():
        if thread.name == "linviz-download":
            thread.join()


@contextmanager
def serving(monkeypatch):
    """While this lasts, no set in the catalogue has a real address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "TIMEOUT", 10.0)
    for name in list(catalogue.REMOTES):
        monkeypatch.setitem(catalogue.REMOTES, name, catalogue.Remote(name, (), ()))
    with Mirror() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
            thread.join()
            wait_for_transfers()
