import numpy as np

from linviz.files.readers import read_dataset
from linviz.learn.data.reading import LabelSource, Reading
from tests.files.builders import names_of, pack, parquet, pictures, refusal

X, Y = pictures(12)


def test_shards_splits_and_withheld_labels(tmp_path):
    names = ("train-00000-of-00002", "train-00001-of-00002", "validation-00000-of-00001", "test")
    for at, name in enumerate(names):
        labels = [-1] * 3 if name == "test" else Y[:3]
        last = parquet(tmp_path / "data" / f"{name}.parquet", X[3 * at :][:3], "zyx", label=labels)
    for path in (tmp_path, last, pack(tmp_path / "data", "zip")):
        found = read_dataset(path)
        assert np.array_equal(found.images, X[:9])
        assert names_of(found) == list("zyx" * 3)
        assert found.origin.tolist() == [0] * 6 + [1] * 3
        assert [one.reason for one in found.skipped] == ["3 of its pictures have no label"]


def test_the_label_column_can_be_chosen(tmp_path):
    path = parquet(tmp_path / "set.parquet", X, kind=Y, side=["left", "right"] * 6)
    reading = read_dataset(path).reading
    assert [source.column for _, source in reading.sources] == ["kind", "side"]
    assert reading.doubts[0].needs_answer
    chosen = read_dataset(path, choices=Reading(LabelSource(column="Side")))
    assert (chosen.classes, chosen.reading.doubts) == (("left", "right"), ())
    assert "'kind' and 'side'" in refusal(path, choices=Reading(LabelSource(column="age")))
