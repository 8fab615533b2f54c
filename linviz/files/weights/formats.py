"""Which files hold weights, and the arrays in them by name."""

from pathlib import Path
from zipfile import ZipFile

from linviz.files import safe_pickle
from linviz.files.npy import Npz, StoredArray, open_npy
from linviz.files.safety import BadFileError, reading
from linviz.files.weights.names import is_unnamed, role_of
from linviz.files.weights.safetensors import read_safetensors
from linviz.learn.base.arrays import Array

MAX_BYTES = 512 << 20
SUFFIXES = (".npy", ".npz", ".safetensors")

_PYTORCH = (
    "it is a PyTorch file, a pickle that can run code when it is opened. Save the weights with "
    "numpy.savez('weights.npz', **{k: v.cpu().numpy() for k, v in model.state_dict().items()})"
)
_PICKLE = (
    "it is a Python pickle, which can run code when it is opened. Save the weights with "
    "numpy.savez('weights.npz', W=W, b=b), where scikit-learn's are model.coef_ and "
    "model.intercept_"
)
_KERAS = (
    "it is a Keras or HDF5 file, from which linviz reads no weights. Save them with "
    "numpy.savez('weights.npz', *model.get_weights())"
)
_CONVERSIONS = {
    **dict.fromkeys((".pt", ".pth", ".ckpt"), _PYTORCH),
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLE),
    **dict.fromkeys((".h5", ".hdf5", ".keras"), _KERAS),
}
OTHER_SUFFIXES = tuple(_CONVERSIONS)
"""Files that are not read, but get a message on how to convert them."""

_NEVER_DATA = (".safetensors", ".keras", ".ckpt", ".weights.h5")
_SIGNS_OF_A_MODEL = (b"weight", b"coef_", b"sklearn.linear", b"keras_version", b"\x8c\x01W\x94")
"""Found near the start of a saved model, in formats that also serve for data sets. The last is
the key "W" in a pickle."""


def holds_weights(path: Path) -> bool:
    """Whether a file that the user opens is a model rather than a data set."""
    suffix = path.suffix.lower()
    from linviz.files.readers import is_data_file  # Late, like all readers.

    if path.name.lower().endswith(_NEVER_DATA):
        return True
    with reading(path):
        if suffix in _CONVERSIONS:
            with path.open("rb") as stream:
                start = stream.read(1 << 14)
            return any(sign in start for sign in _SIGNS_OF_A_MODEL) and not is_data_file(path)
        if suffix not in SUFFIXES or is_data_file(path):
            return False
        if suffix == ".npy":
            return True
        with ZipFile(path) as archive:
            names = Npz(archive).names
        # Any other npz is left to the data readers, which say what a set must look like.
        named = any(role_of(name) == "weights" for name in names)
        return named or len(names) == 1 or all(map(is_unnamed, names))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadFileError(
            f"it holds {size >> 20:,} MiB, and the limit for weights is {MAX_BYTES >> 20} MiB"
        )


def _contents(name: str, stored: StoredArray) -> dict[str, Array]:
    """An array or, if `numpy.save` was given a dictionary or a list, the arrays in that."""
    if not stored.dtype.hasobject:
        return {name: stored.whole()}
    try:
        return safe_pickle.load_arrays(stored.stream.read(), name)
    except safe_pickle.NamesCodeError as error:
        raise BadFileError(
            f"{error}. Save plain arrays, as in numpy.savez('weights.npz', W=W, b=b)"
        ) from error


def read_arrays(path: Path) -> dict[str, Array]:
    suffix, size = path.suffix.lower(), path.stat().st_size
    if path.is_dir():
        raise BadFileError("it is a folder, and not a file of weights")
    if suffix not in SUFFIXES:
        known = f"weights are read from {', '.join(SUFFIXES[:-1])} and {SUFFIXES[-1]} files"
        raise BadFileError(_CONVERSIONS.get(suffix, known))
    _check_size(size)
    if suffix == ".safetensors":
        return read_safetensors(path.read_bytes())
    if suffix == ".npy":
        with path.open("rb") as stream:
            return _contents("", open_npy(stream, size))
    with path.open("rb") as stream, ZipFile(stream) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        stored = Npz(archive)
        arrays: dict[str, Array] = {}
        for name in stored.names:
            arrays |= _contents(name, stored.open(name))
        return arrays
