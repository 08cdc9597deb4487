"""Outliers, thinned classes and copies are named, and do not steer the result."""

import shutil

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal

from svmbands import InputError, predict
from svmbands.analysis.notices import with_few_outlier_notices
from svmbands.core.notice import Notice
from svmbands.files.outliers import outlier_notices, read_screened
from svmbands.io.cube import open_cubes
from svmbands.preprocess.outliers import may_hold_outliers, valid_range
from svmbands.study.load import load_study
from tests.io.test_grids import NORTH_UP, save
from tests.workflow.helpers import (
    HOLD_OUT,
    run_rules,
    save_config,
    save_envi,
    save_scene,
    summary_of,
)

NM = 400 + 50 * np.arange(8)


def loaded(folder, **config):
    study = load_study(save_config(folder, **config))
    (source,) = study.input.sources.values()
    return source.labelled_pixels(study.classes, study.bands, [], 10**6)


def messages(notices, code):
    return " ".join(notice.message for notice in notices if notice.code == code)


def table(folder, change=lambda spectra: spectra):
    spectra = np.random.default_rng(0).normal(size=(60, 8)) + 4 * np.eye(8)[np.arange(60) % 2]
    rows = (f"{'ab'[n % 2]}," + ",".join(map(str, row)) for n, row in enumerate(change(spectra)))
    (folder / "t.csv").write_text("\n".join(["c," + ",".join(f"{nm} nm" for nm in NM), *rows]))
    return {"file": "t.csv", "label": "c"}


@pytest.mark.parametrize("seed", range(40))
def test_marks_and_garbage_are_outliers_but_bright_things_are_not(seed):
    rng = np.random.default_rng(seed)
    level, noise = [(0, 1), (0.4, 0.1), (3000, 900), (1e-7, 1e-9), (1e9, 1)][seed % 5]
    values = rng.normal(level, noise, (rng.integers(40, 4000), 8))
    bright = values.copy()
    bright[:5] *= 10.0 ** rng.integers(1, 6)
    bright[10:30, 3] += 1e4 * noise
    for tame in (values, bright, values.round(), 0 * values):
        assert not valid_range([tame]).excludes(tame).any()
    is_outlier = rng.random(values.shape) < rng.choice([0, 0.05])
    is_outlier[0, :3] = True
    values[is_outlier] = rng.choice([-9999, -32768, -1.7e308, 9.97e36, 5e4 * np.abs(values).max()])
    assert may_hold_outliers(values)
    assert_array_equal(valid_range(np.array_split(values, 3)).excludes(values), is_outlier)


@pytest.mark.parametrize(("mark", "typed"), [(-9999, "-9999"), (-1.7e308, "-1.7e+308")])
def test_outlying_cells_are_named_and_count_as_declared_ones_do(tmp_path, mark, typed):
    def marked(spectra):
        spectra[[3, 20, 41], [1, 5, 2]] = mark
        return spectra

    found = loaded(tmp_path, table=table(tmp_path, marked))
    declared = loaded(tmp_path, table=table(tmp_path, marked) | {"no_data": typed})
    message = messages(found.provenance.notices, "wild-values")
    assert "row 5, column 450 nm" in message
    assert f"'no_data: {typed}'" in message
    assert (len(found.label), declared.provenance.notices) == (57, [])
    assert_array_equal(found.spectra, declared.spectra)


def test_each_mark_is_named_but_not_each_of_many_files(tmp_path):
    def marked(spectra):
        spectra[2], spectra[30, 4] = -9999, 65535
        return spectra

    (notice,) = loaded(tmp_path, table=table(tmp_path, marked)).provenance.notices
    assert "'no_data: [-9999, 65535]'" in notice.message
    many = with_few_outlier_notices([Notice("wild-values", str(number)) for number in range(40)])
    assert (len(many), many[-1].message[:13]) == (6, "35 more files")


def test_a_mark_is_found_behind_a_scale_factor(tmp_path):
    stored = np.random.default_rng(0).integers(0, 10_000, (9, 7, 8)).astype("i2")
    stored[4, 2, 6] = -9999
    save_envi(tmp_path / "c.hdr", stored, NM, "nm", **{"reflectance scale factor": 10_000})
    (cube,) = open_cubes(tmp_path / "c.hdr")
    read = read_screened(cube, slice(None), np.arange(8))
    assert_allclose(read, np.where(stored < 0, np.nan, stored / 1e4))
    assert "-9999 at row 5, column 3, band 7" in outlier_notices(cube)[0].message


def test_a_scene_with_outliers_trains_and_maps_without_them(tmp_path):
    scene, cube, labels = save_scene(tmp_path)
    cube[5, 6, 1], cube[40:42] = -9999, -9999
    save_envi(tmp_path / "marked.hdr", cube, NM, "nm")
    found = loaded(tmp_path, scene=scene | {"cube": "marked.hdr"})
    declared = loaded(tmp_path, scene=scene | {"cube": {"file": "marked.hdr", "no_data": -9999}})
    assert "row 6, column 7, band 2" in messages(found.provenance.notices, "wild-values")
    assert (len(found.label), declared.provenance.notices) == (48 * 46 - 1, [])
    assert_array_equal(found.spectra, declared.spectra)

    output = run_rules(tmp_path, "train_shared", scene=scene, bands={"shared": 3}, split=HOLD_OUT)
    oblique = NORTH_UP @ rasterio.Affine.rotation(30) @ rasterio.Affine.scale(1, 2)
    path = save(tmp_path / "oblique.tif", cube, oblique)
    for _ in range(2):  # its own maps may be replaced
        (mapped,) = predict(
            output / "model.h5", path, wavelengths=NM, unit="nm", output=output / "m"
        )
    assert "wild-values" in {warning.code for warning in mapped.warnings}
    assert_array_equal(mapped.classes == 0, (cube == -9999).any(axis=2))
    assert np.mean(mapped.classes == labels) > 0.95
    with rasterio.open(output / "m" / "oblique_classes.tif") as file:
        assert (file.transform.almost_equals(oblique), file.crs) == (True, "EPSG:32616")
        assert_array_equal(file.read(1), mapped.classes)


def test_a_band_that_empties_most_of_a_class_is_named(tmp_path):
    def holed(spectra):
        spectra[11::2, 4] = np.nan
        return spectra

    message = messages(
        loaded(tmp_path, table=table(tmp_path, holed)).provenance.notices, "rows-dropped"
    )
    assert "25 of the 30 of 'b' (empty in band 5 (600 nm))" in message
    scene, cube, labels = save_scene(tmp_path)
    cube[8:, :, 4][labels[8:] == 2] = np.nan
    save_envi(tmp_path / "cube.hdr", cube, NM, "nm")
    message = messages(loaded(tmp_path, scene=scene).provenance.notices, "rows-dropped")
    assert "of '2' (empty in band 5 (600 nm))" in message


def test_an_offset_that_drowns_the_spectra_needs_standardizing(tmp_path):
    config = {"table": table(tmp_path, lambda spectra: spectra + 1e9), "pairs": "none"}
    with pytest.raises(InputError, match="subtract the offset"):
        run_rules(tmp_path, standardize="none", **config)
    assert summary_of(run_rules(tmp_path, **config))["shared"]["accuracy"]["full"] > 0.9


def cubes(folder, *stems):
    for stem in stems:
        values = np.random.default_rng(list(str(folder.name + stem).encode())).random((16, 16, 8))
        save_envi(folder / f"{stem}.hdr", values, NM, "nm")


def copy(source, target):
    for suffix in (".hdr", ".img"):
        shutil.copy(f"{source}{suffix}", f"{target}{suffix}")


def test_of_a_frame_and_its_copies_one_is_used(tmp_path):
    cubes(tmp_path, "gas_1", "gas_2", "gas_3", "gas_4", "clear_1")
    copy(tmp_path / "gas_2", tmp_path / "gas_2 (copy)")
    copy(tmp_path / "gas_4", tmp_path / "clear_2")
    for name in ("1", "2", "2 (copy)", "3", "4"):
        np.save(tmp_path / f"mask_{name}.npy", np.ones((16, 16), bool))
    release = {"cubes": "gas_*.hdr", "background": "clear_*.hdr", "masks": "mask_*.npy"}
    study = load_study(save_config(tmp_path, releases={"A": release}))
    (source,) = study.input.sources.values()
    assert [ref.file for ref in source.cubes] == [f"gas_{n}.hdr" for n in (1, 2, 3)]
    assert [ref.file for ref in source.masks] == [f"mask_{n}.npy" for n in (1, 2, 3)]
    message = messages(study.notices, "duplicate-cubes")
    assert "gas_2 (copy).hdr (the same as gas_2.hdr), gas_4.hdr (the same as clear_2" in message


def test_a_copy_is_left_out_of_its_class_and_refused_in_another(tmp_path):
    for name in "ab":
        cubes(tmp_path / name, "1", "2", "3")
    copy(tmp_path / "a/1", tmp_path / "a/Copy of 1")
    globs = {name: f"{name}/*.hdr" for name in "ab"}
    study = load_study(save_config(tmp_path, specimens={"cubes": globs}))
    assert len(study.input.sources["specimens_1"].specimens) == 6
    assert "a/Copy of 1.hdr" in messages(study.notices, "duplicate-cubes")
    copy(tmp_path / "a/2", tmp_path / "b/4")
    releases = {name: {"cubes": glob} for name, glob in globs.items()}
    for config in ({"specimens": {"cubes": globs}}, {"releases": releases}):
        with pytest.raises(InputError, match=r"b/4\.hdr.* is a copy of a/2\.hdr"):
            load_study(save_config(tmp_path, **config))


def test_a_copied_scene_stays_only_if_its_labels_mark_other_pixels(tmp_path):
    scene, _, labels = save_scene(tmp_path)
    copy(tmp_path / "cube", tmp_path / "cube2")
    study = load_study(save_config(tmp_path, scene=[scene, scene | {"cube": "cube2.hdr"}]))
    assert (list(study.input.sources), study.notices[0].code) == (["scene"], "duplicate-cubes")
    for name, half in (("left", np.arange(48) < 24), ("right", np.arange(48) >= 24)):
        np.save(tmp_path / f"{name}.npy", labels * half)
    halves = [
        {"cube": "cube.hdr", "labels": "left.npy"},
        {"cube": "cube2.hdr", "labels": "right.npy"},
    ]
    assert len(load_study(save_config(tmp_path, scene=halves)).input.sources) == 2


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"simulate": {"size": 1024, "frames": 1000, "background_frames": 1000}}, "503 GB"),
        ({"split": {"block": 10**9}}, "100000"),
        ({"split": {"gap": 10**9}}, "100000"),
        ({"seed": 10**50}, "seed"),
        ({"svm": {"C": 1e300}}, "svm.C"),
        ({"bands": {"shared": 10**12}}, "bands.shared"),
        ({"bands": {"spacing": "1e999"}}, "1e\\+18"),
        ({"interferents": [f"g{n}" for n in range(65)]}, "65 entries, and the limit is 64"),
        ({"interferents": {"SF6": {"amount": [1, 1e300]}}}, "1e\\+30"),
    ],
)
def test_a_size_past_its_limit_is_refused_at_once(tmp_path, config, words):
    with pytest.raises(InputError, match=words):
        load_study(save_config(tmp_path, **{"simulate": {}} | config))
