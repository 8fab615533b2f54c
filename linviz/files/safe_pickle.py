"""Reading pickles of plain data and arrays without running any code that they name.

A pickled array names a few NumPy functions. Those are replaced by the stand-ins below, so the
file's values never reach NumPy's own unpickling code. Any other name is refused.
"""

import io
import pickle
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array


def text(value: object) -> str:
    """The value as a string. Bytes are decoded, since Python 2 pickled its strings as bytes."""
    return value.decode() if isinstance(value, bytes) else str(value)


class _Dtype:
    def __init__(self, code: object, *_: object) -> None:
        self.code, self.order = text(code), "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = text(state[1])

    def array(self, data: Any, shape: Any, fortran: bool) -> Array:
        if self.code.startswith("O") and all(
            isinstance(v, str | bytes | int | float) for v in data
        ):
            return np.array([text(value) for value in data]).reshape(shape)
        if not re.fullmatch(r"[<>|=][biufSU]\d{1,4}", self.order + self.code):
            raise BadFileError("its pickle holds an array of something other than numbers or text")
        values = np.frombuffer(data, self.order + self.code)
        return values.reshape(shape, order="F" if fortran else "C")


class _Array:
    def __init__(self, *_: object) -> None:
        self.value: Array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        self.value = dtype.array(data, shape, fortran)


_STAND_INS: dict[tuple[str, str], Callable[..., object]] = {
    ("numpy", "ndarray"): _Array,
    ("numpy", "dtype"): _Dtype,
    ("numpy.core.multiarray", "_reconstruct"): _Array,
    ("numpy.core.multiarray", "scalar"): lambda dtype, data: dtype.array(data, (), False).item(),
    ("numpy.core.numeric", "_frombuffer"): lambda data, dtype, shape, order: dtype.array(
        data, shape, order == "F"
    ),
    ("_codecs", "encode"): lambda string, _: str.encode(string, "latin1"),
}


# This extends the pure-Python unpickler. The C one sizes its memo table by an index in the file,
# so one damaged byte can exhaust memory.
class _Unpickler(pickle._Unpickler):
    def _load_bytearray(self: Any) -> None:
        """Read a bytearray from the data. Python's version first allocates the declared length."""
        self.append(self.read(int.from_bytes(self.read(8), "little")))

    dispatch: ClassVar = {**pickle._Unpickler.dispatch, pickle.BYTEARRAY8[0]: _load_bytearray}

    def find_class(self, module: str, name: str) -> object:
        stand_in = _STAND_INS.get((module.replace("._core", ".core"), name))
        if stand_in is None:
            raise BadFileError(
                f"its pickle asks to run {module[:60]}.{name[:60]}, "
                "and linviz runs no code from files"
            )
        # Return a new function each time, because a pickle can set attributes on what it gets.
        return lambda *arguments: stand_in(*arguments)


def _plain(value: object) -> Any:
    return value.value if isinstance(value, _Array) else value


def load(data: bytes) -> Any:
    """An array, or a dictionary with text keys whose values may be arrays."""
    content = _Unpickler(io.BytesIO(data), encoding="bytes").load()
    if isinstance(content, dict):
        return {
            text(key): _plain(value)
            for key, value in content.items()
            if isinstance(key, str | bytes)
        }
    return _plain(content)
