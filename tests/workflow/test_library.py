"""Studies of gases from their spectra, checked on releases with known truth."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import roc_auc_score
from spectral import envi

from svmbands import InputError, predict, read_cube
from svmbands.core import image
from svmbands.sensor.model_file import read_model
from svmbands.storage.work import encode
from tests.gas import field, ground
from tests.gas.trials import GASES, library_config, mapped, measured_limit, save_spectrum, stack
from tests.workflow.helpers import (
    command,
    pixels_of,
    run_rules,
    save_envi,
    save_release,
    summary_of,
    warning_codes,
)


@pytest.fixture(scope="module")
def thermal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thermal")
    config = {"pairs": [["SF6", "NH3"]], "bands": {"shared": 5, "keep": 2}}
    return run_rules(folder, library=library_config(folder, scene_seed=20), **config)


def save_tile(path, cube):
    save_envi(path, cube, ground.NM, "nm", fwhm=[ground.FWHM] * len(ground.NM))
    return path


def sunlit_library(folder, cube):
    rows = np.column_stack([ground.FINE, ground.ABSORPTION])
    np.savetxt(folder / "gas.csv", rows, delimiter=",", header="nm,absorption (1/(ppm m))")
    save_tile(folder / "clear.hdr", cube)
    return {"gases": {"gas": "gas.csv"}, "background": "clear.hdr"}


@pytest.fixture(scope="module")
def sunlit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sunlit")
    library = sunlit_library(folder, ground.tile(0)[0])
    return run_rules(folder, library=library, bands={"shared": 3, "keep": 3})


@pytest.mark.parametrize("gas", GASES)
def test_the_stated_figures_hold_on_a_release(tmp_path, thermal, gas):
    detection, release = summary_of(thermal)["detection"], field.render(gas, 1, scene_seed=20)
    results, true = mapped(thermal / "model.h5", tmp_path / gas, release), release.cl[gas]
    classes, scores = stack(results, "classes"), stack(results, "scores", gas)
    assert (classes[release.snr >= 8] == results[0].names.index(gas)).mean() >= 0.95
    assert 1e-3 / 3 < (classes[release.snr < 0.1] > 0).mean() < 3e-3
    limit = measured_limit(true, scores > detection["threshold"])
    assert limit / 1.5 < detection["gases"][gas]["limit"]["sensor"] < 1.5 * limit
    thin = (release.snr >= 5) & (true * field.absorption(gas).max() < 0.5)
    assert np.nanmedian(stack(results, "amounts", gas)[thin] / true[thin]) == pytest.approx(1, 0.25)
    assert not any(result.warnings for result in results)


def test_the_report_says_that_it_is_computed_and_holds_whole_cubes_out(thermal):
    detection, pixels = summary_of(thermal)["detection"], pixels_of(thermal)
    assert (detection["computed"], detection["camera"]) == (True, "still")
    # In five bands, a thin mixture of NH3 and methanol looks like dust.
    assert not detection["mixtures"]["told_from_intruders"]
    assert "Computed, not measured on a release" in (thermal / "report.html").read_text()
    assert set(pixels["source"][pixels["is_test"]]) == {"empty_4.hdr"}
    assert "empty_4.hdr" not in pixels["source"][~pixels["is_test"]]
    assert 1e-3 / 3 < detection["false_pixels"] < 3e-3
    for gas_entry in detection["gases"].values():
        assert gas_entry["found"] >= gas_entry["named"] > 0.8
        assert gas_entry["limit"]["full"] < gas_entry["limit"]["sensor"]


def test_bands_of_a_greater_width_are_refused(tmp_path, sunlit):
    wider = [1.5 * ground.FWHM] * len(ground.NM)
    save_envi(tmp_path / "tile.hdr", ground.tile(1, size=32)[0], ground.NM, "nm", fwhm=wider)
    with pytest.raises(InputError, match="are wider, and cannot be resampled"):
        predict(sunlit / "model.h5", tmp_path / "tile.hdr")


def test_a_plume_of_the_wrong_sign_is_found_with_a_warning(tmp_path, thermal):
    release = field.render("SF6", 2, scene_seed=20, air=310, frames=1)
    (result,) = mapped(thermal / "model.h5", tmp_path / "warm", release)
    assert (result.classes[release.snr[0] >= 8] == 1).mean() >= 0.95
    assert [each.code for each in result.warnings] == ["contrast-differs"]
    assert not (result.amounts["SF6"][result.classes == 1] < 0).any()


def test_one_cube_of_another_place_shows_its_plume_through_the_stripes(tmp_path, sunlit):
    summary, (cube, amount) = summary_of(sunlit), ground.tile(1, peak=6000)
    assert summary["pairs"][0]["classes"] == ["gas", "clear"]
    assert summary["detection"]["camera"] == "moving"
    assert 9 in summary["shared"]["kept"]  # the strong line
    (result,) = predict(sunlit / "model.h5", save_tile(tmp_path / "tile.hdr", cube))
    scores, limit = result.scores["gas"], summary["detection"]["gases"]["gas"]["limit"]["sensor"]
    assert result.names == ["background", "gas", "unknown"]
    assert roc_auc_score(amount.ravel() > limit / 2, scores.ravel()) > 0.97
    assert scores[amount < 10].std() == pytest.approx(1, abs=0.1)
    assert scores[amount < 10].mean() == pytest.approx(0, abs=0.1)
    assert (result.classes[amount > limit] == 1).mean() > 0.95
    assert (result.classes[amount < 10] > 0).mean() < 3e-3
    assert np.median((result.amounts["gas"] / amount)[amount > limit]) == pytest.approx(1, abs=0.15)


def test_strips_and_dropped_bands_change_no_score(tmp_path, sunlit, monkeypatch):
    cube, model = ground.tile(2, peak=6000)[0], sunlit / "model.h5"
    (whole,) = predict(model, save_tile(tmp_path / "whole.hdr", cube))
    cube[..., ~np.isin(np.arange(11), read_model(model).filters.support)] = np.nan
    monkeypatch.setattr(image, "STRIP_VALUES", 96 * 3 * 4 * 20)
    (pieces,) = predict(model, save_tile(tmp_path / "pieces.hdr", cube))
    np.testing.assert_allclose(pieces.scores["gas"], whole.scores["gas"], atol=1e-4)
    assert (pieces.classes != whole.classes).mean() < 1e-3


def test_the_command_writes_scores_and_amounts_and_spares_a_users_file(tmp_path, sunlit):
    cube = ground.tile(3, peak=6000)[0]
    cube[0, 0] = np.nan
    arguments = sunlit / "model.h5", save_tile(tmp_path / "tile.hdr", cube)
    assert command("predict", *arguments, "-o", tmp_path).returncode == 0
    (result,) = predict(*arguments)
    assert np.isnan(result.scores["gas"][0, 0])
    for kind, names in (("scores", ["gas", "unknown"]), ("amounts", ["gas"])):
        written = envi.open(tmp_path / f"tile_{kind}.hdr")
        assert written.metadata["band names"] == names
        np.testing.assert_allclose(written.read_band(0), getattr(result, kind)["gas"], atol=1e-3)
    (tmp_path / "tile_scores.hdr").write_text("mine")
    with pytest.raises(InputError, match="not be overwritten"):
        predict(*arguments, output=tmp_path)


def test_nothing_is_learned_from_the_backgrounds_test_pixels(tmp_path, sunlit):
    cube, pixels = ground.tile(0)[0], pixels_of(sunlit)
    rows, columns = (pixels[key][pixels["is_test"]] for key in ("row", "column"))
    cube[rows, columns] *= np.random.default_rng(0).uniform(0.8, 1.2, (len(rows), 11))
    library = sunlit_library(tmp_path, cube)
    output = run_rules(tmp_path, "train_shared", library=library, bands={"shared": 3})
    assert encode(read_model(output / "model.h5")) == encode(read_model(sunlit / "model.h5"))


def test_an_interferent_raises_no_alarm(tmp_path):
    library = library_config(tmp_path, ["NH3"], size=64)
    ethylene = save_spectrum(tmp_path, "ethylene")
    config = {"interferents": {"ethylene": ethylene}, "bands": {"shared": 4, "keep": 4}}
    output = run_rules(tmp_path, library=library, **config)
    assert warning_codes(output) == set()
    for gas, (least, most) in {"ethylene": (0, 0.02), "NH3": (0.95, 1)}.items():
        release = field.render(gas, 1, size=64)
        classes = stack(mapped(output / "model.h5", tmp_path / gas, release), "classes")
        assert least <= classes[release.snr >= 10].mean() <= most


def test_a_lone_release_reports_what_predict_finds_of_a_new_one(tmp_path):
    options = {"strength": 0.3, "size": 96}
    entry, _ = save_release(tmp_path / "A", 4, 0, **options)
    output = run_rules(tmp_path, releases={"A": entry}, bands={"shared": 2, "keep": 2})
    summary, signals = summary_of(output), save_release(tmp_path / "B", 4, 0, take=1, **options)[1]
    results = predict(output / "model.h5", tmp_path / "B/gas*", background=tmp_path / "B/clear*")
    gas_entry = summary["detection"]["gases"]["A"]
    assert summary["pairs"][0]["classes"] == ["A", "clear"]
    assert gas_entry["found"] == pytest.approx(
        stack(results, "classes")[signals > 5].mean(), abs=0.05
    )
    assert gas_entry["limit"] == {"full": None, "sensor": None}
    assert results[0].amounts == {}


def test_an_instrument_is_simulated_with_the_users_spectrum_bands_and_noise(tmp_path):
    gases = {"mine": save_spectrum(tmp_path, "methanol") | {"amount": [250, 1000]}}
    bands = {"from": "8 um", "to": "12000 nm", "count": 9}
    simulate = {"gases": gases, "bands": bands, "noise": 0.5, "size": 48, "frames": 1}
    folder = run_rules(tmp_path, "simulate", simulate=simulate) / "simulated" / "mine"
    first, second, plume = (
        read_cube(folder / f"{n}.hdr") for n in ("clear_3", "clear_4", "release_1")
    )
    assert first.unit == "um"
    np.testing.assert_allclose(first.wavelengths, np.linspace(8, 12, 9))
    per_kelvin = 1e1 * np.subtract(*field.planck([300.5, 299.5], 1e4 / first.wavelengths))
    noise = np.diff(second.data - first.data, axis=1).std(axis=(0, 1)) / 2
    np.testing.assert_allclose(noise / per_kelvin, 0.5, rtol=0.15)
    # One pixel's noise would hide the plume.
    change = ndimage.uniform_filter((plume.data - second.data) / per_kelvin, (3, 3, 1))
    assert change[24:].min(axis=(0, 1)).argmin() == 3  # 9.5 µm
