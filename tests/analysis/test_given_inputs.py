"""Tables, scenes and specimens that are awkward in small ways are read and split rightly."""

import shutil

import numpy as np
import pytest
import tifffile

from svmbands import BandSelector, InputError
from svmbands.config.mistakes import Mistakes
from svmbands.study.layers import layered
from svmbands.study.load import load_study
from tests.studies import NM, bump, dataset_of, smooth, write_rows
from tests.workflow.helpers import save_config, save_envi

TEST_FILE = {"split": {"test": {"file": "test.csv"}}}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def spectra(rng, count):
    return 0.5 + smooth(rng, count, 0.03) + rng.normal(0, 0.002, (count, len(NM)))


def test_a_code_among_the_test_values_is_refused(tmp_path, rng):
    write_rows(tmp_path / "t.csv", spectra(rng, 40), fat=rng.uniform(10, 30, 40))
    write_rows(tmp_path / "test.csv", spectra(rng, 2), fat=[12, -9999])
    with pytest.raises(InputError, match=r"test\.csv, column 'fat' holds -9999 in row 3"):
        dataset_of(tmp_path, {"table": {"file": "t.csv", "value": "fat"}} | TEST_FILE)


def test_without_labels_a_column_of_two_kinds_gives_no_groups(tmp_path, rng):
    kind = rng.permutation(["a", "b"] * 40)
    marks = 0.15 * (kind == "a")[:, None] * bump(620, 20)
    write_rows(tmp_path / "t.csv", spectra(rng, 80) + marks, kind=kind)
    assert dataset_of(tmp_path, {"table": {"file": "t.csv", "label": "none"}})[1].folds == 5


def test_blanks_are_not_taken_for_another_unit(tmp_path, rng):
    amount = rng.permutation(np.r_[np.zeros(4), rng.uniform(1, 10, 40)])
    absorbance = 0.1 * amount[:, None] * bump(700, 80) + rng.normal(0, 0.001, (44, len(NM)))
    config = {"table": {"file": "t.csv", "value": "amount"}}
    write_rows(tmp_path / "t.csv", absorbance, amount=amount)
    assert dataset_of(tmp_path, config)[1].training.sum() == 44
    absorbance[amount.argmax()] *= 100
    write_rows(tmp_path / "t.csv", absorbance, amount=amount)
    with pytest.raises(InputError, match="one unit"):
        dataset_of(tmp_path, config)


def test_a_class_of_the_test_table_alone_can_be_ignored(tmp_path, rng):
    config = write_rows(tmp_path / "t.csv", spectra(rng, 40), kind=["a", "b"] * 20) | TEST_FILE
    write_rows(tmp_path / "test.csv", spectra(rng, 9), kind=["a", "b", "c"] * 3)
    config["table"]["ignore"] = ["c"]
    assert dataset_of(tmp_path, config)[1].test.tolist() == [3, 3]
    config["table"]["ignore"] = ["c", "d"]
    with pytest.raises(InputError, match="no class is 'd'"):
        dataset_of(tmp_path, config)


def test_no_test_row_is_lost_to_a_band_that_is_not_used(tmp_path, rng):
    training, test = spectra(rng, 40), spectra(rng, 20)
    training[:30, 5] = test[:15, 5] = np.nan
    config = write_rows(tmp_path / "t.csv", training, kind=["a", "b"] * 20)
    write_rows(tmp_path / "test.csv", test, kind=["a", "b"] * 10)
    summary = dataset_of(tmp_path, config | TEST_FILE)[1]
    assert (summary.bad, summary.test.sum()) == ([6], 20)


def test_a_dropped_name_that_one_table_spells_drops_nothing_in_the_other(tmp_path, rng):
    names = [f"S{number}" for number in range(40)]
    config = write_rows(tmp_path / "t.csv", spectra(rng, 40), kind=["a", "b"] * 20, id=names)
    names = [f"S{number:02}" for number in range(10)]
    write_rows(tmp_path / "test.csv", spectra(rng, 10), kind=["a", "b"] * 5, id=names)
    config["table"] |= {"id": "id", "drop": ["S07"]}
    summary = dataset_of(tmp_path, config | TEST_FILE)[1]
    assert (summary.training.sum(), summary.test.sum()) == (40, 9)


def test_a_minus_sign_tells_classes_apart(tmp_path, rng):
    names = ["fresh", "stored -20C", "stored 20C"]
    config = write_rows(tmp_path / "t.csv", spectra(rng, 60), kind=names * 20)
    assert set(dataset_of(tmp_path, config)[1].classes) == set(names)


def test_lots_that_lack_a_property_are_no_repeats(tmp_path, rng):
    lot = np.repeat(np.arange(12), 8)
    write_rows(
        tmp_path / "t.csv",
        spectra(rng, 96) + smooth(rng, 12, 0.12)[lot],
        lot=[f"L{number}" for number in lot],
        fat=rng.uniform(1, 5, 96),
        water=np.where(lot < 5, "", rng.uniform(1, 5, 96).astype(str)),
        side=["test", "train", "train", "train"] * 24,
    )
    config = {"table": {"file": "t.csv", "value": ["fat", "water"]}}
    config["split"] = {"test": {"column": "side", "value": "test"}}
    assert dataset_of(tmp_path, config)[1].test.sum() == 24


def test_a_listed_pair_that_the_test_set_lacks_is_refused(tmp_path, rng):
    config = write_rows(tmp_path / "t.csv", spectra(rng, 40), kind=list("ABCD") * 10)
    write_rows(tmp_path / "test.csv", spectra(rng, 10), kind=list("AB") * 5)
    with pytest.raises(InputError, match="neither 'C' nor 'D'"):
        load_study(save_config(tmp_path, **config, **TEST_FILE, pairs=[["C", "D"]]))


def fields(rng):
    """Two classes have twelve fields each, and the third has one large one."""
    rows, columns = np.indices((96, 96))
    field = np.where(rows < 48, 1 + rows // 12 * 6 + columns // 16, 0)
    labels = np.where(field, 1 + (rows // 12 + columns // 16) % 2, 3)
    labels[(rows < 48) & ((rows % 12 == 0) | (columns % 16 == 0))] = 0
    return spectra(rng, 25)[field] + rng.normal(0, 0.01, (96, 96, len(NM))), labels


@pytest.mark.parametrize("folds", [5, "none"])
def test_blocks_of_two_scenes_of_the_same_ground_stay_together(tmp_path, rng, folds):
    cube, labels = fields(rng)
    np.save(tmp_path / "labels.npy", labels)
    for name in "ab":
        save_envi(tmp_path / f"{name}.hdr", rng.normal(cube, 0.002).astype("f4"), NM, "nm")
    scenes = [{"cube": f"{name}.hdr", "labels": "labels.npy"} for name in "ab"]
    data = dataset_of(tmp_path, {"scene": scenes, "split": {"folds": folds}})[0]
    place, side = 96 * data.pixels.row + data.pixels.column, data.fold + data.is_test
    assert len(np.unique(np.c_[place, side], axis=0)) == len(np.unique(place))


def test_two_copies_of_a_scene_with_the_same_labels_count_once(tmp_path, rng):
    cube, labels = fields(rng)
    is_left = np.arange(96) < 48
    np.save(tmp_path / "left.npy", labels * is_left)
    np.save(tmp_path / "right.npy", labels * ~is_left)
    sides = {"c.npy": "left.npy", "cc.npy": "right.npy", "ccc.npy": "right.npy"}
    for name in sides:
        np.save(tmp_path / name, cube)
    scenes = [{"cube": name, "labels": side} for name, side in sides.items()]
    files = dataset_of(tmp_path, {"scene": scenes})[1].provenance.files
    assert [file.name for file in files] == ["c.npy", "cc.npy"]


def test_a_folder_of_bands_can_be_the_test_scene(tmp_path, rng):
    for name in "ab":
        cube, labels = fields(rng)
        (tmp_path / name).mkdir()
        for band, nm in enumerate(NM):
            tifffile.imwrite(tmp_path / name / f"{nm:g}nm.tif", cube[..., band].astype("f4"))
    np.save(tmp_path / "labels.npy", labels)
    scenes = [{"cube": name, "labels": "labels.npy"} for name in "ab"]
    data = dataset_of(tmp_path, {"scene": scenes, "split": {"test": "b"}})[0]
    np.testing.assert_array_equal(data.is_test, data.pixels.file == 1)


def test_a_specimens_value_is_checked_against_its_copys_and_may_be_declared_missing(tmp_path, rng):
    for number, spectrum in enumerate(spectra(rng, 14)):
        np.save(tmp_path / f"s{number}.npy", rng.normal(spectrum, 0.01, (12, 12, len(NM))))
    sheet = {"file": "sheet.csv", "cube": "cube", "value": "fat", "no_data": -9999}
    config = save_config(tmp_path, specimens={"sheet": sheet, "mask": "none"})
    rows = "cube,fat\n" + "".join(f"s{number}.npy,{number or -9999}\n" for number in range(14))
    (tmp_path / "sheet.csv").write_text(rows)
    assert [notice.code for notice in load_study(config).notices] == ["values-missing"]
    shutil.copy(tmp_path / "s1.npy", tmp_path / "s99.npy")
    (tmp_path / "sheet.csv").write_text(rows + "s99.npy,7\n")
    with pytest.raises(InputError, match="has another value"):
        load_study(config)


def test_a_later_config_elsewhere_has_its_paths_moved_and_its_names_kept(tmp_path):
    (other := tmp_path / "b").mkdir()
    for name in ("image", "s1.csv", "sentinel-2", "k.npy"):
        (other / name).touch()
    (tmp_path / "first.yaml").write_text("seed: 1")
    (other / "second.yaml").write_text(
        "specimens: {sheet: {cube: image}, cubes: {block: k.npy}}\n"
        "table: {drop: [s1.csv]}\nfilters: {given: {s2: sentinel-2}}"
    )
    tree = layered([tmp_path / "first.yaml", other / "second.yaml"], Mistakes("config"))
    assert tree["specimens"] == {"sheet": {"cube": "image"}, "cubes": {"block": "b/k.npy"}}
    assert (tree["table"]["drop"], tree["filters"]["given"]["s2"]) == (["s1.csv"], "sentinel-2")


def test_groups_with_a_missing_name_are_refused(rng):
    groups = np.array(["x", "y", "z", np.nan] * 10, dtype=object)
    with pytest.raises(InputError, match="groups has missing values"):
        BandSelector(2).fit(spectra(rng, 40), [0, 1] * 20, groups)
