import os
import pickle
import tracemalloc

import numpy as np
import pytest

from linviz.files import safe_pickle
from linviz.files.safety import BadFileError
from tests.files.builders import cifar_files, npz, pictures, put, python2_pickle, refusal


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.filterwarnings("ignore:.*(numpy.core|align)")
def test_a_python_2_pickle_reads_as_numpy_itself_reads_it():
    data = python2_pickle({"data": np.arange(256, dtype=np.uint8).reshape(4, 64), "n": [1, 2]})
    ours, theirs = safe_pickle.load(data), pickle.loads(data, encoding="latin1")
    assert np.array_equal(ours["data"], theirs["data"])
    assert ours["n"] == theirs["n"]


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize(
    "array",
    [
        np.arange(6).reshape(2, 3),
        np.arange(6, dtype=">f4").reshape(2, 3).T,
        np.array(["猫", "dog"]),
        np.array(["猫", "dog"], object),
    ],
    ids=["whole", "transposed", "text", "objects"],
)
def test_arrays(array, protocol):
    assert safe_pickle.load(pickle.dumps(array, protocol)).tolist() == array.tolist()


@pytest.mark.parametrize("protocol", range(6))
def test_a_batch_that_names_a_function_is_refused_unrun(tmp_path, protocol):
    cifar_files(tmp_path, 10, False)
    put(tmp_path / "data_batch_1", pickle.dumps({"data": MakesFolder(tmp_path / "ran")}, protocol))
    assert "runs no code" in refusal(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_an_npz_of_objects_is_refused_unrun(tmp_path):
    labels = np.array([MakesFolder(tmp_path / "ran")] * 3)
    assert "runs no code" in refusal(npz(tmp_path / "set.npz", x=pictures(3)[0], y=labels))
    assert not (tmp_path / "ran").exists()


def test_an_array_of_records_is_refused():
    with pytest.raises(BadFileError, match="other than numbers or text"):
        safe_pickle.load(pickle.dumps(np.zeros(2, "i4,O")))


@pytest.mark.parametrize(
    "data",
    [
        pickle.BYTEARRAY8 + (1 << 28).to_bytes(8, "little"),
        pickle.BINBYTES8 + (1 << 28).to_bytes(8, "little"),
        pickle.NONE + pickle.LONG_BINPUT + (1 << 26).to_bytes(4, "little"),
    ],
)
def test_a_claimed_length_takes_no_memory(data):
    tracemalloc.start()
    try:
        with pytest.raises(EOFError):
            safe_pickle.load(data)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
