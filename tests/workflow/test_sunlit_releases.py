"""Releases in reflected light, under moving shadows, whose plumes carry haze."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from svmbands import InputError, predict
from tests.workflow.helpers import (
    pixels_of,
    run_rules,
    save_envi,
    summary_of,
    warning_codes,
)

NM, FINE, SIDE = np.linspace(2100, 2400, 12), np.arange(2000.0, 2500), 64
PEAKS = {"A": 2180, "B": 2320}


def line(gas, nm):
    return np.exp(-0.5 * ((nm - PEAKS[gas]) / 25) ** 2)


def field(rng, width, layers=1):
    values = gaussian_filter(rng.standard_normal((SIDE, SIDE, layers)), (width, width, 0))
    return values / values.std()


def frame(rng, gas=None, column=0):
    """Also gives the optical depth."""
    slopes = np.vander(np.linspace(-1, 1, len(NM)), 3).T * [[0.05], [0.1], [0.3]]
    ground = field(np.random.default_rng(0), 2, 3) @ slopes
    rows, columns = np.indices((SIDE, SIDE, 1))[:2]
    depth = 0.3 * bool(gas) * np.exp(-(((rows - 30) / 7) ** 2 + ((columns - column) / 9) ** 2))
    shadow = 0.4 * bool(gas) * (np.hypot(rows - 52, columns - column) < 9)
    light = 100 * np.exp(ground - shadow - depth * (1 + line(gas or "A", NM)))
    return rng.normal(light, 0.2).astype("f4"), depth[..., 0]


def study(folder, gases, *, background=True, spectra=None, change=lambda cube: cube):
    rng, releases, depths = np.random.default_rng(1), {}, {}
    for number in range(3):
        save_envi(folder / f"clear_{number}.hdr", change(frame(rng)[0]), NM, "nm")
    for gas in gases:
        for column in (12, 25, 38, 51):
            cube, depths[f"{gas}_{column}.hdr"] = frame(rng, gas, column)
            save_envi(folder / f"{gas}_{column}.hdr", change(cube), NM, "nm")
        values = np.c_[FINE, 1e-3 * line((spectra or {}).get(gas, gas), FINE)]
        heading = "nm,absorption per ppm m"
        np.savetxt(folder / f"{gas}.csv", values, delimiter=",", header=heading, comments="")
        releases[gas] = {"cubes": f"{gas}_*.hdr"}
        if background:
            releases[gas]["background"] = "clear_*.hdr"
    references = {gas: f"{gas}.csv" for gas in gases}
    config = {"releases": releases, "references": references, "bands": {"shared": 4}}
    return config | {"pairs": "none"}, depths


@pytest.mark.parametrize(("gases", "background"), [("A", True), ("AB", True), ("A", False)])
def test_the_plume_is_outlined_and_mapped_and_no_shadow_is(tmp_path, gases, background):
    config, depths = study(tmp_path, gases, background=background)
    output = run_rules(tmp_path, **config)
    pixels = pixels_of(output)
    assert summary_of(output)["detection"]["cubes"] == {"given": len(depths), "found": len(depths)}
    assert not warning_codes(output)
    for name, depth in depths.items():
        in_frame = np.char.endswith(pixels["source"].astype(str), name) & (
            pixels["label"] == name[0]
        )
        kept = depth[pixels["row"][in_frame], pixels["column"][in_frame]]
        assert (kept > 0.001).mean() > 0.97
        assert (kept > 0.05).sum() > 0.9 * (depth > 0.05).sum()

    cube, depth = frame(np.random.default_rng(2), gases[-1], 32)
    save_envi(tmp_path / "new.hdr", cube, NM, "nm")
    (result,) = predict(
        output / "model.h5", tmp_path / "new.hdr", background=tmp_path / "clear_*.hdr"
    )
    marked = result.present[gases[-1]]
    assert marked[depth > 0.05].mean() > 0.9
    assert marked[depth < 1e-4].mean() < 0.01
    assert np.median((result.amounts[gases[-1]] / depth)[depth > 0.1]) == pytest.approx(
        1000, rel=0.2
    )


def test_another_gass_spectrum_is_refused(tmp_path):
    with pytest.raises(InputError, match="spectrum is of this gas"):
        run_rules(tmp_path, **study(tmp_path, "A", spectra={"A": "B"})[0])


def test_differences_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"releases\.A: .* largely zero or negative"):
        run_rules(tmp_path, **study(tmp_path, "A", change=lambda cube: cube - 100)[0])
