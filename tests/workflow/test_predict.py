import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from spectral import envi

from svmbands import InputError, predict, prediction
from svmbands.core.bands import Bands
from svmbands.sensor.input_compatibility import resampling
from svmbands.sensor.model_file import read_model
from tests.gas.strangers import strange_release
from tests.workflow.helpers import (
    HOLD_OUT,
    MICRONS,
    ROOT,
    command,
    run_rules,
    save_envi,
    save_release,
    save_scene,
)

MAP_INFO = ["UTM", "1", "1", "500000", "4000000", "30", "30", "16", "North", "WGS-84"]


@pytest.fixture(scope="module")
def gas_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gases")
    releases = {name: save_release(folder / name, 3, gas)[0] for gas, name in enumerate("ABC")}
    return run_rules(folder, "train_shared", releases=releases, bands={"shared": 5}) / "model.h5"


@pytest.fixture(scope="module")
def scene_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    scene = save_scene(folder)[0]
    output = run_rules(folder, "train_shared", scene=scene, bands={"shared": 3}, split=HOLD_OUT)
    return output / "model.h5"


@pytest.mark.parametrize("gas", range(3))
@pytest.mark.parametrize("with_background", [True, False])
def test_a_new_release_is_named_though_every_other_band_is_noise(
    tmp_path, gas_model, gas, with_background
):
    clear, frames, signals = strange_release(3, gas, take=2, height=0.7)
    shared = np.isin(np.arange(20), read_model(gas_model).filters.support)
    rng = np.random.default_rng(0)
    for kind, cubes in (("clear", clear), ("gas", frames)):
        for number, cube in enumerate(cubes):
            noisy = np.where(shared, cube, rng.uniform(0, cube.max(), cube.shape))
            save_envi(tmp_path / f"{kind}_{number}.hdr", noisy)
    background = tmp_path / "clear_*.hdr" if with_background else ()
    results = predict(gas_model, tmp_path / "gas_*.hdr", background=background)
    classes, signals = np.array([result.classes for result in results]), np.array(signals)
    assert results[0].names == ["background", "A", "B", "C", "unknown"]
    assert (classes[signals > 10] == gas + 1).mean() >= 0.95
    assert (classes[signals < 0.5] > 0).mean() <= 0.01


def test_a_plume_free_frame_stays_background_and_one_frame_alone_warns(tmp_path, gas_model):
    for number, cube in enumerate(strange_release(3, 0, take=3)[0]):
        save_envi(tmp_path / f"{number}.hdr", cube)
    (result,) = predict(gas_model, tmp_path / "3.hdr", background=tmp_path / "0.hdr")
    assert not result.classes.any()
    (alone,) = predict(gas_model, tmp_path / "3.hdr")
    assert [each.code for each in alone.warnings] == ["no-reference"]
    assert "--background" in alone.warnings[0].message
    assert (alone.classes > 0).mean() <= 0.01


def test_the_command_maps_a_cube_of_only_the_shared_bands(tmp_path, scene_model):
    _, cube, labels = save_scene(tmp_path, seed=1)
    cube[0, 0] = np.nan
    few = tmp_path / "few.hdr"
    save_envi(few, cube[..., [5, 1, 3]], [0.65, 0.45, 0.55], **{"map info": MAP_INFO})
    for _ in range(2):  # its own map may be replaced
        result = command("predict", scene_model, few, "--output", tmp_path / "maps")
        assert result.returncode == 0, result.stderr
    written = envi.open(str(tmp_path / "maps" / "few_classes.hdr"))
    assert written.metadata["class names"][1:] == ["1", "2", "3", "unknown"]
    assert written.metadata["map info"] == MAP_INFO
    assert written.read_band(0)[0, 0] == 0
    assert (written.read_band(0) == labels).mean() > 0.99
    assert (tmp_path / "maps" / "few_classes.png").stat().st_size > 1000


@pytest.mark.parametrize("stored", [False, True])
def test_a_scene_in_another_unit_is_refused_and_other_bands_are_resampled(
    tmp_path, scene_model, stored
):
    model = ROOT / "tests/formats/1/scene_model.h5" if stored else scene_model
    (_, cube, labels), nm = save_scene(tmp_path, seed=1), 400 + 50 * np.arange(8)
    for values, centres, expected in (
        (cube, nm, []),
        (cube[labels == 2][None], nm, []),
        (cube, nm + 4, ["bands-differ"]),
        (cube.repeat(2, axis=2), 400 + 25 * np.arange(16), ["bands-differ"]),
    ):
        save_envi(tmp_path / "new.hdr", values, centres, "nm")
        (result,) = predict(model, tmp_path / "new.hdr")
        assert [each.code for each in result.warnings] == expected
        assert len(values) == 1 or (result.classes == labels).mean() > 0.97
    save_envi(tmp_path / "new.hdr", 1.5 * cube, nm, "nm")
    if not stored:  # it rests on the spectra's shapes
        assert (predict(model, tmp_path / "new.hdr")[0].classes == labels).mean() > 0.97
    for factor in (0.01, 1.5 if stored else 100):
        save_envi(tmp_path / "new.hdr", factor * cube, nm, "nm")
        with pytest.raises(InputError, match="unlike the training data"):
            predict(model, tmp_path / "new.hdr")


def test_bands_that_lie_off_centre_are_moved_back(scene_model):
    model, nm = read_model(scene_model), 404 + 50.0 * np.arange(8)
    moved = resampling(model, "cube", Bands(8, nm, "nm"), model.filters.support)
    np.testing.assert_allclose(moved.apply(nm), [450, 550, 650])


def test_a_missing_band_a_name_clash_and_a_users_file_are_refused(tmp_path, scene_model):
    _, cube, _ = save_scene(tmp_path)
    save_envi(tmp_path / "lacking.hdr", cube[..., :5], 400 + 50 * np.arange(5), "nm")
    with pytest.raises(InputError, match=r"lacking\.hdr.*6 \(650 nm\)"):
        predict(scene_model, tmp_path / "lacking.hdr")
    save_scene(tmp_path / "other")
    with pytest.raises(InputError, match="both be written"):
        predict(scene_model, [tmp_path / "cube.hdr", tmp_path / "other/cube.hdr"], output=tmp_path)
    (tmp_path / "cube_classes.png").write_text("mine")
    with pytest.raises(InputError, match="not be overwritten"):
        predict(scene_model, tmp_path / "cube.hdr", output=tmp_path)
    assert (tmp_path / "cube_classes.png").read_text() == "mine"


def test_a_cube_with_an_empty_band_is_refused_but_a_blank_one_is_mapped(tmp_path, scene_model):
    _, cube, _ = save_scene(tmp_path)
    cube[..., 3] = np.nan
    for name, values in (("gap", cube), ("blank", cube * np.nan)):
        save_envi(tmp_path / f"{name}.hdr", values, 400 + 50 * np.arange(8), "nm")
    with pytest.raises(InputError, match=r"gap\.hdr has no good data.*4 \(550 nm\)"):
        predict(scene_model, tmp_path / "gap.hdr", output=tmp_path / "maps")
    assert not (tmp_path / "maps").exists()
    assert not predict(scene_model, tmp_path / "blank.hdr")[0].classes.any()


def test_other_files_and_newer_formats_are_not_taken_for_models(tmp_path, scene_model):
    save_envi(tmp_path / "cube.hdr", np.ones((2, 2, 20)), MICRONS)
    newer = shutil.copy(scene_model, tmp_path / "newer.h5")
    with h5py.File(newer, "r+") as file:
        file.attrs["format"] = 99
    wrong = {newer: "Upgrade", scene_model.with_name("pixels.h5"): "not a svmbands model"}
    for model, words in (wrong | {tmp_path / "cube.hdr": "damaged"}).items():
        with pytest.raises(InputError, match=words):
            predict(model, tmp_path / "cube.hdr")


def test_frames_get_the_same_maps_in_order_on_any_number_of_cores(tmp_path, gas_model, monkeypatch):
    for number, cube in enumerate(strange_release(3, 1, take=4, size=48)[1]):
        save_envi(tmp_path / f"{number}.hdr", cube)
    maps = []
    for threads in (1, 3):
        monkeypatch.setattr(prediction, "_threads", lambda threads=threads: threads)
        results = predict(gas_model, tmp_path / "*.hdr", output=tmp_path / f"on {threads}")
        assert [each.source.stem for each in results] == list("01234")
        maps.append({f.name: f.read_bytes() for f in (tmp_path / f"on {threads}").iterdir()})
    assert maps[0] == maps[1]


def test_the_command_starts_without_the_slow_libraries():
    code = "import sys, svmbands.prediction; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "numba", "pydantic", "sklearn"} & set(loaded)
