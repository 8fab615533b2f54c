import zipfile

import pytest

from linviz.files.readers import read_dataset
from linviz.files.safety import check_target
from linviz.learn.base.errors import LinvizError
from linviz.learn.data.reading import LabelSource, Reading
from tests.files.builders import names_of, pack, put
from tests.files.layouts import (
    DOUBTFUL,
    FILE_NAMES,
    FLAT,
    FOLDERS,
    FOOD_101,
    PETS,
    PLAIN,
    TABLES,
    TEST,
    TRAIN,
    Layout,
    each,
    rows,
)

ALL = FOLDERS | FILE_NAMES | TABLES | DOUBTFUL


def read(root, labels="", column="", level=None, roles=()):
    return read_dataset(root, choices=Reading(LabelSource(labels, column, level), tuple(roles)))


def answers(found):
    own = zip(names_of(found), found.origin.tolist(), strict=True)
    return dict(zip(found.file_names, own, strict=True))


def kinds(found):
    return tuple(doubt.kind for doubt in found.reading.doubts)


@pytest.mark.parametrize("layout", ALL.values(), ids=ALL)
def test_each_picture_gets_its_class_and_split_or_is_listed(tmp_path, layout):
    found = read(layout.build(tmp_path / "set"))
    assert answers(found) == {path: own for path, own in layout.pictures.items() if own}
    left_out = {path for path, own in layout.pictures.items() if not own} | set(layout.copies)
    assert {skipped.path for skipped in found.skipped} == left_out
    assert kinds(found) == layout.doubts
    assert all(doubt.needs_answer and "--label" in doubt.remedy for doubt in found.reading.doubts)
    assert read(pack(tmp_path / "set", "zip")).fingerprint == found.fingerprint


@pytest.mark.parametrize("layout", ALL.values(), ids=ALL)
def test_what_is_offered_can_be_chosen(tmp_path, layout):
    found = read(layout.build(tmp_path))
    report = found.reading
    assert report.source in [source for _, source in report.sources]
    same = Reading(report.source, tuple((folder.path, folder.role) for folder in report.folders))
    assert read_dataset(tmp_path, choices=same).fingerprint == found.fingerprint
    for _, source in report.sources:
        assert read_dataset(tmp_path, choices=Reading(source)).reading.source == source


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("Tiny ImageNet", "train/cat/images/cat_0.JPEG"),
        ("Tiny ImageNet", "val/images/val_0.JPEG"),
        ("Tiny ImageNet", "val/val_annotations.txt"),
        ("radiography", "cat/images/0.png"),
        ("run together", "TestImages/cat/0.png"),
        ("Kaggle", "trainLabels.csv"),
        ("Kaggle", "train/0.png"),
        ("Roboflow", "valid/_classes.csv"),
        ("FiftyOne", "labels.json"),
        ("FiftyOne", "images/p0.png"),
        ("Oxford Pets", "annotations/trainval.txt"),
    ],
)
def test_one_file_leads_to_its_set(tmp_path, name, file):
    root = ALL[name].build(tmp_path / "set")
    FOLDERS["radiography"].build(tmp_path / "another set")
    assert answers(read(root / file)) == answers(read(root))


def test_another_level_with_outer_folders_as_splits(tmp_path):
    root = DOUBTFUL["PlantVillage"].build(tmp_path)
    found = read(root, "folders", level=1, roles=[("grey", "test"), ("gone", "test")])
    assert answers(found) == each("color/{c}/{n}.png", TRAIN, ("rust", "scab")) | each(
        "grey/{c}/{n}.png", TEST, ("rust", "scab")
    )
    assert not kinds(found)


def test_a_class_can_be_left_out_and_a_left_out_folder_taken_in(tmp_path):
    found = read(
        DOUBTFUL["a class only in test"].build(tmp_path / "a"), roles=[("*/fox", "left out")]
    )
    assert (found.classes, kinds(found)) == (PETS, ())
    assert {skipped.reason for skipped in found.skipped} == {"you left out */fox"}
    found = read(FOLDERS["radiography"].build(tmp_path / "b"), roles=[("*/masks", "test")])
    assert answers(found) == each("{c}/images/{n}.png") | each("{c}/masks/{n}.png", TEST)


def test_lists_of_splits_are_offered_beside_class_folders(tmp_path):
    found = read(FOOD_101.build(tmp_path))
    (doubt,) = found.reading.doubts
    assert (answers(found), doubt.needs_answer) == (FOOD_101.pictures, False)
    assert "--labels meta/train.txt" in doubt.remedy
    listed = each("images/{c}/1{i}.png") | each("images/{c}/2{i}.png", TEST)
    assert answers(read(tmp_path, "meta/train.txt")) == listed


def test_a_column_and_a_table_outside_the_set_can_be_named(tmp_path):
    root = DOUBTFUL["two columns"].build(tmp_path / "set")
    found = read(root, column="Colour")
    assert (found.classes, kinds(found)) == (("c0", "c1"), ())
    table = put(tmp_path / "mine.csv", rows("f,label", "p{i},my {c}"))
    found = read(root, str(table))
    assert found.classes == ("my cat", "my dog")
    with pytest.raises(LinvizError, match="file of the data set"):
        check_target(table, found)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (("gone.csv",), "no table gone.csv"),
        (("a.csv", "size"), "no column size to use, only animal and colour"),
        (("folders", "", 3), "no longer has the folders"),
        (("names", "", 3), "no longer give the classes"),
    ],
)
def test_a_stale_choice_is_an_error(tmp_path, source, message):
    with pytest.raises(LinvizError, match=message):
        read(DOUBTFUL["two columns"].build(tmp_path), *source)


def test_rows_without_pictures_get_a_warning(tmp_path):
    table = "gone1.png,cat\n" + rows("", "p{i}.png,{c}")
    found = read(Layout(FLAT, {"a.csv": table}).build(tmp_path))
    assert (answers(found), kinds(found)) == (FLAT, ("rows without pictures",))


def test_figures_do_not_outrank_a_table_of_pixels(tmp_path):
    table = rows("id,label,pixel0,pixel1,pixel2,pixel3", "{i},{c},0,9,{i},255")
    found = read(Layout(each("{i}.png"), {"digits.csv": table}).build(tmp_path))
    assert found.images.shape == (8, 2, 2, 1)


def test_teachable_machine(tmp_path):
    root = Layout(PLAIN).build(tmp_path / "pictures")
    (tmp_path / "samples").mkdir()
    with zipfile.ZipFile(tmp_path / "project.tm", "w") as project:
        for number, label in enumerate(PETS, 1):
            with zipfile.ZipFile(tmp_path / f"samples/Class {number}-samples.zip", "w") as samples:
                for file in (root / label).iterdir():
                    samples.write(file, file.name)
                    project.write(file, f"Class {number}-!-{file.name}")
    for name in ("project.tm", "samples"):
        found = read(tmp_path / name)
        assert (names_of(found), kinds(found)) == (["Class 1"] * 4 + ["Class 2"] * 4, ())


def test_the_first_rules_keep_their_misreading(tmp_path):
    found = read_dataset(FOLDERS["unknown"].build(tmp_path), choices=Reading(rules=1))
    assert found.classes == ("cat", "dog", "unknown")
