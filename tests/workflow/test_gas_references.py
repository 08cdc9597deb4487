"""An empty map means that there is no gas above the stated limit."""

import h5py
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from svmbands import InputError, predict
from tests.workflow.helpers import run_rules, save_envi, summary_of

UM = np.linspace(8, 11, 12)
ROWS, COLUMNS = np.indices((64, 64))
PLUME = np.exp(-0.5 * (((ROWS - 30) / 5) ** 2 + ((COLUMNS - 28) / 9) ** 2))
KELVIN = 300 + 5 * gaussian_filter(np.random.default_rng(0).normal(size=(64, 64)), 2)


def absorption(um):
    return 1e-3 * (np.exp(-(((um - 8.8) / 0.35) ** 2)) + 0.6 * np.exp(-(((um - 10.2) / 0.3) ** 2)))


def radiance(rng, amount=0 * PLUME):
    """A still camera's view through air at 295 K, with so many ppm·m of the gas."""
    ground, air = (1.191e8 / UM**5 / np.expm1(14388 / UM / k) for k in (KELVIN[..., None], 295))
    return rng.normal(air + np.exp(-amount[..., None] * absorption(UM)) * (ground - air), 0.008)


def saved(folder, stem, cubes):
    for number, cube in enumerate(cubes):
        save_envi(folder / f"{stem}_{number}.hdr", cube.astype("f4"), UM)
    return folder / f"{stem}_*.hdr"


def trained(folder, background, count, **library):
    fine = np.arange(7.5, 11.5, 0.01)
    heading = "wavelength (um),absorption (1/(ppm m))"
    np.savetxt(
        folder / "gas.csv", np.c_[fine, absorption(fine)], "%g", ",", header=heading, comments=""
    )
    library |= {"gases": {"gas": "gas.csv"}, "background": background}
    return run_rules(folder, library=library, bands={"shared": count}, pairs="none")


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("leak"), np.random.default_rng(1)
    return trained(folder, saved(folder, "clear", [radiance(rng) for _ in range(4)]).name, 6)


@pytest.mark.parametrize("amounts", [[380], [0, 0, 0, 150], [400, 380, 390]])
def test_a_background_that_holds_the_gas_is_refused(output, tmp_path, amounts):
    rng = np.random.default_rng(2)
    background = saved(tmp_path, "before", [radiance(rng, each * PLUME) for each in amounts])
    frame = saved(tmp_path, "leak", [radiance(rng, 400 * PLUME)])
    with pytest.raises(InputError, match="shows a plume of gas"):
        predict(output / "model.h5", frame, background=background)


def test_gas_in_an_early_step_of_a_background_series_is_refused(output, tmp_path):
    rng = np.random.default_rng(2)
    series = [radiance(rng, each * PLUME) for each in [0, 150, 0, 0, 0, 0, 0, 0]]
    with h5py.File(tmp_path / "before.h5", "w") as file:
        file["radiance"], file["wavelength"] = series, UM
        file["wavelength"].attrs["units"] = "um"
        for axis, name in zip(file["radiance"].dims, ["time", "y", "x", "wavelength"], strict=True):
            axis.label = name
    frame = saved(tmp_path, "leak", [radiance(rng, 400 * PLUME)])
    with pytest.raises(InputError, match="shows a plume of gas"):
        predict(output / "model.h5", frame, background=tmp_path / "before.h5")


def test_a_background_without_data_cannot_hide_a_plume_in_silence(output, tmp_path):
    rng = np.random.default_rng(2)
    frame, before = saved(tmp_path, "leak", [radiance(rng, 400 * PLUME)]), radiance(rng)

    def codes():
        (result,) = predict(output / "model.h5", frame, background=saved(tmp_path, "b", [before]))
        return [warning.code for warning in result.warnings]

    before[:, 7] = np.nan
    assert codes() == []
    before[16:48, 16:48] = np.nan
    assert codes() == ["background-incomplete"]
    before[:] = np.nan
    with pytest.raises(InputError, match="has no data"):
        codes()


def test_ground_that_looks_like_the_gas_can_be_marked_as_clear(output, tmp_path):
    rng = np.random.default_rng(3)
    before, after = (saved(tmp_path, stem, [radiance(rng, 400 * PLUME)]) for stem in "ab")
    np.save(tmp_path / "clear.npy", np.ones((64, 64), "u1"))
    (result,) = predict(output / "model.h5", after, background=before, clear=tmp_path / "clear.npy")
    assert result.present["gas"].mean() < 0.01


def test_a_frame_cannot_be_its_own_background(output, tmp_path):
    frame = saved(tmp_path, "frame", [radiance(np.random.default_rng(4), 30 * PLUME)])
    with pytest.raises(InputError, match="both a frame and the only background"):
        predict(output / "model.h5", frame, background=frame)


def test_a_steady_leak_shows_in_its_own_frames_from_the_stated_limit_on(output, tmp_path):
    rng = np.random.default_rng(5)

    def mapped(amount):
        frames = saved(tmp_path, "leak", [radiance(rng, amount) for _ in range(4)])
        return predict(output / "model.h5", frames)[0]

    clear = mapped(0 * PLUME)
    assert clear.present["gas"].mean() < 0.01
    for size in (1.2, 10):
        amount = size * clear.limits["gas"]
        result = mapped(amount * (PLUME > 0.3))
        assert result.present["gas"][PLUME > 0.4].mean() > 0.9
        assert np.nanmedian(result.amounts["gas"][PLUME > 0.4]) == pytest.approx(amount, rel=0.3)


@pytest.mark.parametrize("role", ["frame", "background"])
def test_a_stuck_band_is_refused_by_its_number(output, tmp_path, role):
    rng, band = np.random.default_rng(6), summary_of(output)["shared"]["kept"][2]
    cubes = {"frame": [radiance(rng)], "background": [radiance(rng), radiance(rng)]}
    cubes[role][-1][..., band - 1] = 9.5
    frame, background = (saved(tmp_path, *each) for each in cubes.items())
    with pytest.raises(InputError, match=rf"single value in the model's band\(s\) {band} "):
        predict(output / "model.h5", frame, background=background)


def test_a_traverse_whose_background_holds_the_gas_is_refused(tmp_path):
    rng = np.random.default_rng(7)

    def rows(name, amounts):
        spectra = radiance(rng, np.resize(amounts, 64)[:, None] * np.ones(64))[:, 0]
        heading = ",".join(f"{each:.4f} um" for each in UM)
        np.savetxt(tmp_path / name, spectra, "%.6f", ",", header=heading, comments="")
        return tmp_path / name

    model = trained(tmp_path, rows("clear.csv", [0]).name, 6) / "model.h5"
    leak = rows("leak.csv", [0, 0, 0, 400])
    (result,) = predict(model, leak, background=rows("before.csv", [0]))
    assert result.present["gas"][3::4].all()
    for amounts, cause in (([0, 0, 0, 400], "shows gas"), ([400], "reads as gas")):
        with pytest.raises(InputError, match=cause):
            predict(model, leak, background=rows("before.csv", amounts))


def test_two_bands_map_what_stands_out_of_a_level_that_they_cannot_judge(tmp_path):
    rng, nm = np.random.default_rng(8), np.array([2300.0, 2350])

    def tile(name, amount):
        brightness = np.exp(gaussian_filter(rng.normal(size=(64, 64)), 2))[..., None]
        cube = brightness * np.exp(-amount[..., None] * np.array([1e-6, 1e-5]))
        save_envi(tmp_path / name, (cube * rng.normal(1, 0.002, cube.shape)).astype("f4"), nm, "nm")
        return tmp_path / name

    fine = np.arange(2200.0, 2450)
    spectrum = np.c_[fine, np.interp(fine, [2320, 2330], [1e-6, 1e-5])]
    heading = "wavelength (nm),absorption (1/(ppm m))"
    np.savetxt(tmp_path / "gas.csv", spectrum, "%g", ",", header=heading, comments="")
    library = {"gases": {"gas": "gas.csv"}, "background": tile("clear.hdr", 0 * PLUME).name}
    output = run_rules(tmp_path, library=library, bands={"shared": 2}, pairs="none")

    (result,) = predict(output / "model.h5", tile("plume.hdr", 10_000 + 8000 * PLUME))
    assert (
        result.present["gas"][PLUME > 0.3].mean()
        > 0.95
        > 20 * result.present["gas"][PLUME < 0.01].mean()
    )
    assert result.limits["gas"] > 10_000 and "zero-unknown" in [n.code for n in result.warnings]
    with pytest.raises(InputError, match="gas all over"):
        predict(output / "model.h5", tile("filled.hdr", 10_000 + 0 * PLUME))


@pytest.mark.parametrize("recipe", ["robust", "plain"])
@pytest.mark.parametrize("is_inverted", [True, False])
def test_masks_over_most_of_the_frame_must_hold_the_change(tmp_path, recipe, is_inverted):
    rng, releases = np.random.default_rng(9), {}
    for name, sign in (("A", 1), ("B", -1)):
        plume = PLUME > 0.25 if is_inverted else (ROWS > 12) & (COLUMNS > 12)
        np.save(tmp_path / "mask.npy", (plume != is_inverted).astype("u1"))
        releases[name] = {
            "cubes": saved(tmp_path, name, [radiance(rng, sign * 400 * plume)]).name,
            "background": saved(tmp_path, f"clear{name}", [radiance(rng), radiance(rng)]).name,
            "masks": "mask.npy",
        }
    config = {"releases": releases, "recipe": recipe, "bands": {"shared": "none"}}
    if is_inverted:
        with pytest.raises(InputError, match=r"releases\.[AB]\.masks: .* Invert them"):
            run_rules(tmp_path, **config)
    else:
        assert summary_of(run_rules(tmp_path, **config))["sources"][0]["pixels"] > 2000
