"""The child process in which a student's file runs.

It may be started by the student's own, older Python, so it imports nothing but NumPy and the
standard library. A message is a line of JSON, followed by the bytes of the arrays that it names.
"""

from __future__ import annotations

import builtins
import faulthandler
import inspect
import json
import math
import os
import signal
import sys
import threading
import time
import traceback
import types
from contextlib import suppress
from typing import IO, Any

MEMORY_LIMIT = 4 << 30
LARGEST_MESSAGE = 1 << 29
GREETING = {"worker": "linviz"}
"""The first message, which shows that the program that was started is a Python."""
_PACKAGE = "your_code"
_GRACE_SECONDS = 2


def send(stream: IO[bytes], message: dict[str, Any]) -> None:
    arrays: list[Any] = []

    def describe(array: Any) -> dict[str, Any]:
        arrays.append(array)
        return {"dtype": array.dtype.str, "shape": array.shape}

    stream.write(json.dumps(message, default=describe).encode() + b"\n")
    for array in arrays:
        stream.write(array.ravel().data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    def read_array(fields: dict[str, Any]) -> Any:
        if "dtype" not in fields:
            return fields
        import numpy as np

        size = int(np.prod(fields["shape"])) * np.dtype(fields["dtype"]).itemsize
        data = stream.read(min(size, LARGEST_MESSAGE))
        return np.frombuffer(data, fields["dtype"]).reshape(fields["shape"])

    return json.loads(stream.readline(1 << 24), object_hook=read_array)


class AsksForInputError(BaseException):
    """Not an Exception, so that a loop which retries on errors does not catch it."""


def _refuse_input(*_: object) -> None:
    raise AsksForInputError


def _provide_old_names() -> None:
    """The assignment's starters were written for Python 2 and for older NumPy."""
    import numpy as np

    old = {"xrange": range, "basestring": str, "unicode": str, "long": int}
    vars(builtins).update(old, input=_refuse_input, raw_input=_refuse_input)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    for name in ("past", "past.builtins"):
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(old, range=range, map=map, zip=zip, filter=filter)
    vars(sys.modules["past"])["builtins"] = sys.modules["past.builtins"]
    removed: dict[str, Any] = {"int": int, "float": float, "bool": bool, "float_": np.float64}
    removed.update(mat=np.asmatrix, product=np.prod, row_stack=np.vstack, Infinity=np.inf)
    removed.update(asscalar=lambda array: array.item(), math=math)
    for name, value in {**removed, "Inf": np.inf, "NINF": -np.inf, "NaN": np.nan}.items():
        vars(np).setdefault(name, value)


def _plain(value: Any, depth: int = 0) -> Any:
    """A result as arrays of floats, None and lists. Anything else becomes its type's name."""
    import numpy as np

    if value is None:
        return None
    if isinstance(value, (tuple, list)) and len(value) == 2 and not depth:
        return [_plain(part, 1) for part in value]
    with suppress(TypeError, ValueError):
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        if array.dtype.kind in "biufO" and array.size * 8 < LARGEST_MESSAGE // 2:
            return array.astype(np.float64)
    return type(value).__name__


def _enter_packages(folder: str) -> str:
    """Let the file import its siblings, by any usual route. Gives the name of its package.

    The packages around it are made empty, since an `__init__.py` imports unfinished siblings.
    """
    folders = [folder]
    while os.path.exists(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder = os.path.dirname(folder)
        folders.append(folder)
    sys.path += folders
    names = [".".join([_PACKAGE] * depth) for depth in range(len(folders), 0, -1)]
    for at, name in enumerate(names):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [folders[at]]
    return names[0]


class _Code:
    def __init__(self) -> None:
        self.path = ""
        self.module = types.ModuleType(f"{_PACKAGE}.reviewed")

    def load(self, path: str, source: Any) -> dict[str, Any]:
        self.path, sys.argv = path, [path]
        _provide_old_names()
        self.module.__file__ = path
        self.module.__package__ = _enter_packages(os.path.dirname(path))
        sys.modules[self.module.__name__] = self.module
        exec(compile(source.tobytes(), path, "exec", dont_inherit=True), vars(self.module))
        return {"functions": self._functions()}

    def _functions(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for name, value in list(vars(self.module).items()):
            if getattr(value, "__module__", None) != self.module.__name__:
                continue
            if inspect.isclass(value):
                methods = [method for method in dir(value) if callable(getattr(value, method, 0))]
                found += [{"name": method, "owner": name} for method in methods]
            elif callable(value):
                parameters = inspect.signature(value).parameters.values()
                required = sum(
                    p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters
                )
                found.append({"name": name, "least": required, "most": len(parameters)})
        return found

    def call(
        self, name: str, arguments: list[Any], owner: str = "", trained_on: Any = ()
    ) -> dict[str, Any]:
        """A method's object is made anew, and its `train` is given `trained_on`."""
        import numpy as np

        originals = [*arguments, *trained_on]
        given = [self._as_given(value) for value in originals]
        target = self.module
        if owner:
            target = getattr(self.module, owner)()
            target.train(*given[len(arguments) :])
        started = time.perf_counter()
        with np.errstate(all="ignore"):
            result = getattr(target, name)(*given[: len(arguments)])
        seconds = time.perf_counter() - started
        changed = [
            at
            for at, original in enumerate(originals)
            if isinstance(original, np.ndarray) and not np.array_equal(given[at], original)
        ]
        return {"result": _plain(result), "changed": changed, "seconds": seconds}

    def backward(self, name: str, dout: Any, forward: str, arguments: list[Any]) -> dict[str, Any]:
        """A layer's gradients. Its cache comes from `forward` or, without one, is the arguments."""
        import numpy as np

        given, upstream = tuple(map(self._as_given, arguments)), self._as_given(dout)
        cache = given if len(given) > 1 else given[0]
        with np.errstate(all="ignore"):
            if forward:
                _, cache = getattr(self.module, forward)(*given)
            started = time.perf_counter()
            result = getattr(self.module, name)(upstream, cache)
        parts = result if isinstance(result, (tuple, list)) else [result]
        return {
            "result": [_plain(part, 1) for part in parts],
            "changed": [] if np.array_equal(upstream, dout) else [0],
            "seconds": time.perf_counter() - started,
        }

    def _as_given(self, value: Any) -> Any:
        """A copy that the code may change. Floats travel in 32 bits where that loses nothing."""
        if not hasattr(value, "dtype"):
            return value
        copy = value.astype("float64" if value.dtype.kind == "f" else value.dtype)
        names = vars(self.module)
        return names["torch"].from_numpy(copy) if "torch" in names else copy

    def failure(self, error: BaseException) -> dict[str, Any]:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.path]
        message, other_file = str(error), ""
        if isinstance(error, SyntaxError):
            message = str(error.msg)
            if lines:
                other_file = f"line {error.lineno} of {os.path.basename(error.filename or '')}"
            lines = lines or [error.lineno]
        return {
            "error": type(error).__name__,
            "message": message[:400],
            "lines": lines,
            "file": other_file,
            "module": error.name if isinstance(error, ImportError) else None,
        }


def _end_with_parent(parent: int) -> None:
    """An endless loop must not outlive a linviz that has been killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os.killpg(os.getpid(), signal.SIGKILL)  # With any processes that the code has started.


def main() -> int:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the code prints goes to stderr, and cannot disturb the replies.
    printed = open(2, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = printed
    sys.dont_write_bytecode = True
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    if sys.platform != "win32":
        threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    send(replies, GREETING)
    code = _Code()
    while requests.peek(1):
        try:
            request = receive(requests)
            # If linviz is gone, this keeps the time limit, even while no Python thread can run.
            limit = request.pop("seconds") + _GRACE_SECONDS
            faulthandler.dump_traceback_later(limit, exit=True, file=2)
            reply = getattr(code, request.pop("do"))(**request)
        except BaseException as error:
            reply = code.failure(error)
        faulthandler.cancel_dump_traceback_later()
        with suppress(OSError, ValueError):
            printed.flush()
        send(replies, reply)
    return 0


if __name__ == "__main__":
    # This folder's modules must not stand in for the student's.
    sys.path = [each for each in sys.path if each != os.path.dirname(os.path.realpath(__file__))]
    if sys.platform == "win32":  # Nor must the packaged app's libraries, whose folder is inherited.
        with suppress(ImportError):
            import ctypes

            ctypes.windll.kernel32.SetDllDirectoryW(None)
    sys.exit(main())
