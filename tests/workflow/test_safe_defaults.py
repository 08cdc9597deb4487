"""One flaw does not spoil a study, and nothing of the user's is lost or stale."""

import os

import numpy as np
import pytest

from svmbands import InputError, predict, read_cube
from svmbands.files.refs import stamps
from svmbands.runner.folder import OutputFolder
from svmbands.sources.spelling import Spelling
from tests import studies
from tests.studies import NM, bump, dataset_of
from tests.workflow.helpers import HOLD_OUT, run_rules, save_envi, save_scene, save_table

CUBES = {"specimens": {"cubes": {name: f"{name}/*.hdr" for name in "ab"}}}


def save_fruit(folder, change=lambda cube, label, rng: None, tray=None):
    rng = np.random.default_rng(0)
    for number, spectrum in enumerate(0.45 + studies.smooth(rng, 16, 0.01)):
        label = number % 2
        cube, disc = studies.fruit(rng, spectrum - 0.06 * label * bump(620, 20), tray, 28)
        change(cube, label, rng)
        save_envi(folder / "ab"[label] / f"{number}.hdr", cube * rng.normal(1, 0.02), NM, "nm")
    return disc


@pytest.mark.parametrize("tray", [0.8 + 0.05 * bump(550, 100), 0.2 + 0.3 * bump(700, 60), None])
def test_a_tray_or_a_tag_is_no_specimen(tmp_path, tray):
    def tag(cube, label, rng):
        cube[2:8, 2:26] = 0.3 + 0.5 * bump(800, 50) + rng.normal(0, 0.003, (6, 24, 20))

    disc = save_fruit(tmp_path, tag) if tray is None else save_fruit(tmp_path, tray=tray)
    data, summary, _ = dataset_of(tmp_path, CUBES)
    assert disc[data.pixels.row, data.pixels.column].all()
    assert all(0.5 * disc.sum() < file.pixels <= disc.sum() for file in summary.provenance.files)


def test_a_specimens_own_parts_stay_in_their_shares(tmp_path):
    def stem(cube, label, rng):
        cube[11:17, 11:17] = 0.25 + studies.smooth(rng, 1, 0.05) + rng.normal(0, 0.003, (6, 6, 20))

    disc = save_fruit(tmp_path, stem)
    assert len(dataset_of(tmp_path, CUBES)[0].is_test) == 16 * disc.sum()


def test_a_cube_that_lacks_bands_gives_way_to_them(tmp_path):
    save_fruit(tmp_path)
    cube = read_cube(tmp_path / "a/4.hdr").data
    cube[..., 5:8] = np.nan
    save_envi(tmp_path / "a/4.hdr", cube, NM, "nm")
    data, summary, _ = dataset_of(tmp_path, CUBES)
    (notice,) = summary.provenance.notices
    assert (summary.bad, notice.code, len(set(data.pixels.file))) == ([], "cubes-dropped", 15)
    assert "a/4.hdr" in notice.message
    config = studies.scenes(tmp_path, np.random.default_rng(0), 6)
    save_envi(tmp_path / "3.hdr", read_cube(tmp_path / "3.hdr").data * (NM != 620), NM, "nm")
    with pytest.raises(InputError, match=r"In 3\.hdr, band\(s\) 7 .*bands\.exclude"):
        dataset_of(tmp_path, config)
    assert len(dataset_of(tmp_path, config | {"bands": {"exclude": [7]}})[0].used) == 19


def test_spectra_in_another_unit_are_refused_by_name(tmp_path):
    spectra, label, *_ = studies.scans(np.random.default_rng(0), 60, 1)
    config = studies.write_rows(tmp_path / "t.csv", spectra[:40], kind=label[:40])
    studies.write_rows(tmp_path / "test.csv", 100 * spectra[40:], kind=label[40:])
    with pytest.raises(InputError, match=r"row \d+ of test\.csv.* about (10\d|9\d)"):
        dataset_of(tmp_path, config | {"split": {"test": {"file": "test.csv"}}})


def test_one_class_may_be_typed_in_many_ways_but_a_symbol_may_not():
    names = ["Red apple", "red_apple", "red_apple", "RED-APPLE", "1", "1.0", "A+", "A-", "01"]
    assert list(map(Spelling.of(names), names)) == ["red_apple"] * 4 + ["1", "1", "A+", "A-", "01"]
    with pytest.raises(InputError, match="'Co' and 'CO'"):
        Spelling.of(["Co", "CO"])
    assert Spelling.of(["Co", "CO"], meant=["Co", "CO"])("CO") == "CO"


@pytest.mark.parametrize("shape", [(20, 128, 128), (6, 40, 30), (50, 8, 60), (200, 32, 32)])
def test_an_array_whose_bands_may_lie_elsewhere_is_refused(tmp_path, shape):
    np.save(tmp_path / "cube.npy", np.ones(shape, "u1"))
    with pytest.raises(InputError, match="Name the order with 'axes'"):
        read_cube(tmp_path / "cube.npy")


@pytest.mark.parametrize("kind", ["u2", "f4"])
def test_big_endian_values_without_a_byte_order_are_refused(tmp_path, kind):
    values = np.random.default_rng(0).normal(2000, 40, (8, 8, 20)).astype(kind)
    header = tmp_path / "cube.hdr"
    save_envi(header, values)
    header.write_text(header.read_text().replace("byte order = 0\n", ""))
    with pytest.warns(UserWarning, match="byte order"):
        assert np.array_equal(read_cube(header).data, values)
    values.byteswap().tofile(tmp_path / "cube.img")
    with pytest.raises(InputError, match="look big-endian"):
        read_cube(header)


def test_a_change_shows_even_with_the_old_size_and_date(tmp_path):
    (path := tmp_path / "t.csv").write_text("1")
    before, status = stamps((path,)), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:  # the clock ticks every few milliseconds
        path.write_text("2")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert stamps((path,)) != before


def test_predict_replaces_only_its_own_untouched_result_for_the_same_file(tmp_path):
    scene, cube, _ = save_scene(tmp_path)
    nm = 400 + 50 * np.arange(8)
    config = {"scene": scene, "pairs": "none", "bands": {"shared": 3}, "split": HOLD_OUT}
    model = run_rules(tmp_path, "train_shared", **config) / "model.h5"
    for day in ("day1", "day2"):
        save_envi(tmp_path / day / "scan.hdr", cube, nm, "nm")
        np.savetxt(
            tmp_path / day / "rows.csv",
            cube[0],
            delimiter=",",
            header=",".join(map(str, nm)),
            comments="",
        )
    folder = tmp_path / "day1"
    for name, result in (("*.hdr", "scan_classes.png"), ("*.csv", "rows_classes.csv")):
        assert len(predict(model, folder / name, output=folder)) == 1
        assert len(predict(model, folder / name, output=folder)) == 1
        assert len(predict(model, sorted(folder.glob(name)), output=folder)) == 1
        with pytest.raises(InputError, match=r"shows .*day1.*, not .*day2"):
            predict(model, tmp_path / "day2" / name, output=folder)
        (folder / result).write_bytes(edited := (folder / result).read_bytes() + b"checked")
        with pytest.raises(InputError, match=f"{result} has been changed"):
            predict(model, folder / name, output=folder)
        assert (folder / result).read_bytes() == edited


def test_a_rerun_keeps_a_copy_of_a_result_that_was_edited(tmp_path):
    config = {"table": save_table(tmp_path / "t.tsv"), "pairs": "none"}
    output = run_rules(tmp_path, **config, bands={"shared": 2})
    (output / "tables" / "bands.csv").write_text("my notes")
    run_rules(tmp_path, **config, bands={"shared": 1})
    assert [path.read_text() for path in (output / "edited").iterdir()] == ["my notes"]
    (output / ".svmbands" / "checksums.json").write_text('{"tables/ba')
    with pytest.raises(InputError, match=r"checksums\.json is damaged"):
        OutputFolder(output, set(), set())
