"""Wide plumes, other ground, masks of clear pixels, and point spectrometers."""

import csv

import numpy as np
import pytest

from svmbands import InputError, predict
from svmbands.study.load import load_study
from tests.gas import landscapes
from tests.gas.landscapes import CM1, NM, landscape, patch, released, traverse
from tests.workflow.helpers import run_rules, save_config, save_envi, summary_of


def save(folder, cube, name="frame"):
    save_envi(folder / f"{name}.hdr", cube, CM1, "Wavenumber")
    return folder / f"{name}.hdr"


def library_of(folder, cubes, gas="narrow"):
    heading = "wavenumber (cm-1),absorption (1/(ppm m))"
    rows = np.c_[landscapes.FINE, landscapes.LINES[gas]]
    np.savetxt(folder / "gas.csv", rows, delimiter=",", header=heading, comments="")
    for number, cube in enumerate(cubes):
        save(folder, cube, f"clear_{number}")
    return {"gases": {"G": "gas.csv"}, "background": "clear_*.hdr"}


def again(cube, seed, gain=1.0):
    return gain * cube + 0.01 * np.random.default_rng(seed).standard_normal(cube.shape)


@pytest.fixture(scope="module")
def moving(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moving")
    library = library_of(folder, [landscape(0)])
    return run_rules(folder, "train_shared", library=library, bands={"shared": 6}) / "model.h5"


@pytest.mark.parametrize("seed", range(1, 7))
def test_over_other_ground_alarms_stay_rare_and_its_own_limit_holds(tmp_path, moving, seed):
    cube = landscape(seed, roughness=0.12)
    (clear,) = predict(moving, save(tmp_path, cube))
    assert (clear.classes > 0).mean() <= 0.003
    where = patch(0.05)
    (result,) = predict(moving, save(tmp_path, released(cube, "narrow", clear.limits["G"] * where)))
    assert result.present["G"][where].mean() >= 0.8


@pytest.mark.parametrize("share", [0.2, 0.45, 0.7])
def test_a_wide_plume_in_a_lone_frame_is_marked_and_measured(tmp_path, moving, share):
    cube, where = landscape(7), patch(share)
    amount = 10 * predict(moving, save(tmp_path, cube))[0].limits["G"]
    (result,) = predict(moving, save(tmp_path, released(cube, "narrow", amount * where)))
    assert result.present["G"][where].mean() >= 0.95
    assert result.present["G"][~where].mean() <= 0.01
    # The contrast is stated for the whole ground, and taken for that of its clear part.
    assert np.nanmedian(result.amounts["G"][where]) == pytest.approx(amount, rel=share / 2)


def test_a_filled_frame_needs_a_reference_and_drift_is_no_gas(tmp_path, moving):
    cube = landscape(8)
    background = [save(tmp_path, again(cube, n), f"before_{n}") for n in range(2)]
    (clear,) = predict(moving, save(tmp_path, again(cube, 2, 1.03)), background=background)
    assert (clear.classes > 0).mean() <= 0.003
    amount = 10 * clear.limits["G"]
    frame = save(tmp_path, again(released(cube, "narrow", amount * patch(2)), 2, 1.01))
    (result,) = predict(moving, frame, background=background)
    assert result.present["G"].mean() >= 0.95
    assert np.nanmedian(result.amounts["G"]) == pytest.approx(amount, rel=0.2)
    with pytest.raises(InputError, match=r"frame\.hdr .* no zero.* --background.* --clear"):
        predict(moving, frame)


def test_a_clear_patch_gives_the_zero_and_a_bad_mask_is_refused(tmp_path, moving):
    where = np.indices((160, 160))[0] >= 24
    frame, mask = save(tmp_path, released(landscape(9), "narrow", 20 * where)), tmp_path / "m.npy"
    np.save(mask, np.indices((160, 160)).max(axis=0) < 14)
    (result,) = predict(moving, frame, clear=mask)
    assert result.present["G"][where].mean() >= 0.95
    assert result.present["G"][:20].mean() <= 0.02
    for bad, fault in (
        (np.ones((160, 100)), "160 × 100"),
        (np.pad(np.ones((3, 3)), (0, 157)), "9 pixel"),
    ):
        np.save(mask, bad.astype("u1"))
        with pytest.raises(InputError, match=fault):
            predict(moving, frame, clear=mask)


def test_pooling_finds_a_plume_that_no_pixel_shows(tmp_path, moving):
    cube, where = landscape(10), patch(0.03)
    amount = predict(moving, save(tmp_path, cube))[0].limits["G"] / 3
    (result,) = predict(moving, save(tmp_path, released(cube, "narrow", amount * where)))
    assert (result.scores["G"][where] > 3.1).mean() < 0.35
    assert result.present["G"][where].mean() > 0.75
    assert np.median(result.pooled_scores["G"][where]) > 5


def test_a_background_that_holds_the_gas_is_refused_by_name(tmp_path):
    cubes = [again(landscape(0, 64), n) for n in range(4)]
    cubes[2] = released(cubes[2], "narrow", 5 * patch(0.05, 64))
    with pytest.raises(InputError, match=r"clear_2\.hdr shows a plume of G"):
        run_rules(tmp_path, "split", library=library_of(tmp_path, cubes))


def test_a_lone_background_with_gas_is_refused_however_low_the_false_alarm_rate(tmp_path):
    library = library_of(tmp_path, [released(landscape(0, 64), "narrow", 60 * patch(0.05, 64))])
    with pytest.raises(InputError, match="shows a plume of G"):
        run_rules(tmp_path, "split", library=library, detection={"false_alarm_rate": 1e-9})


def save_rows(path, spectra):
    header = ",".join(["time", *(f"{nm:.1f} nm" for nm in NM)])
    rows = np.c_[np.arange(len(spectra)), spectra]
    np.savetxt(path, rows, "%.6g", delimiter=",", header=header, comments="")
    return path


def traverse_config(folder, amounts, seed=0, **library):
    rows = np.c_[NM, landscapes.cross_section()]
    np.savetxt(
        folder / "so2.csv", rows, delimiter=",", header="nm,sigma (cm2/molecule)", comments=""
    )
    save_rows(folder / "clear.csv", traverse(seed, amounts))
    library |= {"gases": {"SO2": "so2.csv"}, "background": "clear.csv"}
    return {"library": library, "bands": {"shared": 6}}


def test_a_traverse_must_keep_enough_rows_to_train_on(tmp_path):
    config = traverse_config(tmp_path, np.zeros(40)) | {"split": {"test_fraction": 0.96}}
    with pytest.raises(InputError, match="leaves 0 of the 40 spectra"):
        run_rules(tmp_path, "split", **config)


def test_the_greatest_amount_allows_for_the_air_mass(tmp_path):
    def study(top, air_mass):
        config = traverse_config(tmp_path, np.zeros(40), air_mass=air_mass)
        config["library"]["gases"]["SO2"] = {"spectrum": "so2.csv", "amount": [10, top]}
        return load_study(save_config(tmp_path, **config))

    opaque = study(100, 1).input.task.settings["physics"].gases[0].amounts[-1]
    study(float(opaque / 2), 1)
    with pytest.raises(InputError, match="where the gas is opaque"):
        study(float(opaque / 2), 4)


def test_a_traverse_gets_amounts_for_each_row_at_the_stated_limit(tmp_path):
    output = run_rules(tmp_path, **traverse_config(tmp_path, np.zeros(40), air_mass=2))
    detection = summary_of(output)["detection"]
    assert (detection["camera"], detection["clear_pixels"]) == ("point", 12)
    assert "as a column, at an air mass of 2" in (output / "report.html").read_text()
    limit = detection["gases"]["SO2"]["limit"]["sensor"]
    amounts = np.repeat([0, limit, 10 * limit], [3000, 300, 100])
    table = save_rows(tmp_path / "day.csv", traverse(1, 2 * amounts))
    other = save_rows(tmp_path / "before.csv", traverse(2, np.zeros(20)))
    for background in ((), other):
        (result,) = predict(
            output / "model.h5", table, background=background, output=tmp_path / "out"
        )
        assert (result.classes[amounts == 0] > 0).mean() <= 0.005
        assert result.present["SO2"][amounts == limit].mean() >= 0.75
        np.testing.assert_allclose(result.amounts["SO2"][-100:], 10 * limit, rtol=0.1)
        assert result.limits["SO2"] == pytest.approx(limit, rel=0.5)
    *_, last = csv.DictReader((tmp_path / "out/day_classes.csv").read_text().splitlines())
    assert (last["time"], last["predicted_class"]) == ("3399", "SO2")
    assert float(last["ppm_m_SO2"]) == pytest.approx(result.amounts["SO2"][-1], abs=1e-3)
    with pytest.raises(InputError, match=r"background .* reads as gas"):
        predict(output / "model.h5", other, background=save_rows(table, traverse(3, [500] * 9)))
    with pytest.raises(InputError, match="less than no gas"):
        predict(output / "model.h5", save_rows(table, traverse(3, [-500] * 9)))


@pytest.mark.parametrize(
    ("amounts", "fault"), [([0] * 8, "has 8 spectra"), ([0] * 37 + [60, 200, 90], "39 shows SO2")]
)
def test_too_few_rows_or_rows_with_gas_are_refused(tmp_path, amounts, fault):
    with pytest.raises(InputError, match=fault):
        run_rules(tmp_path, "split", **traverse_config(tmp_path, amounts))


def test_a_frame_of_one_spectrum_states_no_limit(tmp_path, moving):
    stuck = np.broadcast_to(np.median(landscape(0), axis=(0, 1)), (64, 64, len(CM1)))
    assert np.isnan(predict(moving, save(tmp_path, stuck.copy()))[0].limits["G"])


def test_ground_that_hides_any_amount_is_named(tmp_path):
    library = library_of(tmp_path, [landscape(0)], "broad")
    output = run_rules(tmp_path, "train_shared", library=library, bands={"shared": 6})
    (result,) = predict(output / "model.h5", save(tmp_path, landscape(9, roughness=0.18)))
    assert result.limits["G"] == np.inf
    assert [each.code for each in result.warnings] == ["no-limit"]
