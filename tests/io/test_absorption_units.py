"""Against Loschmidt's number at 296 K, 2.479e19 molecules a cm³."""

import numpy as np
import pytest

from svmbands import InputError, read_spectrum
from svmbands.core.bands import Bands
from svmbands.sources.gases.absorption import absorption_of, without_baseline

PER_PPM_M, LN_10 = 2.479e19 * 1e-6 * 100, np.log(10)
CM1 = np.arange(800.0, 1300)
LINE = 1e-3 * np.exp(-(((CM1 - 1000) / 20) ** 2))


def read(folder, heading, values, quantity=None):
    rows = "".join(f"{x:g},{y:.6e}\n" for x, y in zip(CM1, values, strict=True))
    (folder / "gas.csv").write_text(f'wavenumber (cm-1),"{heading}"\n{rows}')
    spectrum = read_spectrum(folder / "gas.csv")
    return absorption_of("gas.csv", spectrum, quantity, spectrum.values)


@pytest.mark.parametrize(
    ("heading", "factor"),
    [
        ("absorption (1/(ppm m))", 1),
        ("k [ppm⁻¹ m⁻¹] at 296 K", 1),
        ("absorption per ppm-m", 1),
        ("absorption (ppm·m)^-1", 1),
        ("absorption_per_ppmm", 1),
        ("absorbance per ppm m (base 10)", LN_10),
        ("Absorbance/ppm/m (base e)", 1),
        ("absorbance per ppm metre", LN_10),
        ("(micromol/mol)-1m-1 (base 10)", LN_10),
        ("absorption coefficient, decadic (1/ppmv/m)", LN_10),
        ("k (1/(ppb km))", 1),
        ("k (ppb-1 m-1)", 1000),
        ("k (1/(ppm cm))", 100),
        ("k (1/(% m))", 1e-4),
        ("k (atm-1 cm-1)", 1e-4),
        ("k (10^-3 ppm-1 m-1)", 1e-3),
        ("cross section (cm2/molecule)", PER_PPM_M),
        ("sigma (cm^2 molec^-1)", PER_PPM_M),
        ("cross-section (cm²)", PER_PPM_M),
        ("cross section (m2/molecule)", 1e4 * PER_PPM_M),
        ("cross section (1e-20 cm2/molecule)", 1e-20 * PER_PPM_M),
        ("cross section (10⁻¹⁹ cm² per molecule)", 1e-19 * PER_PPM_M),
        ("cross section x 10^20 (cm2/molecule)", 1e-20 * PER_PPM_M),
        ("epsilon (L mol-1 cm-1)", LN_10 * 1e3 / 6.022e23 * PER_PPM_M),
        ("absorptivity, base e (m2/mol)", 1e4 / 6.022e23 * PER_PPM_M),
        ("SO2", PER_PPM_M),
    ],
)
def test_any_unit_gives_the_same_gas(tmp_path, heading, factor):
    values, is_quantitative = read(tmp_path, heading, LINE / factor)
    assert is_quantitative
    np.testing.assert_allclose(values, LINE, rtol=1e-3, atol=1e-12)


@pytest.mark.parametrize(
    ("heading", "quantity", "factor"),
    [
        ("y", "absorbance-per-ppm-m", LN_10),
        ("y", "cross-section", PER_PPM_M),
        ("Absorbance/ppm/m (base 10)", "absorption-per-ppm-m", LN_10),
        ("y (base 10)", "absorption-per-ppm-m", LN_10),
    ],
)
def test_a_stated_quantity_keeps_the_headings_base(tmp_path, heading, quantity, factor):
    values = read(tmp_path, heading, LINE / factor, quantity)[0]
    np.testing.assert_allclose(values, LINE, rtol=1e-3, atol=1e-12)


@pytest.mark.parametrize(
    ("heading", "factor", "quantity"),
    [
        ("k (m2/g)", 1e-20, None),
        ("k (cm2 mg-1)", 1e-20, None),
        ("absorption (1/cm)", 1, None),
        ("absorbance per ppm", 1, None),
        ("absorbance per ppm furlong", 1, None),
        ("cross section (cm2/molecule)", 1, None),
        ("y", 1 / PER_PPM_M, "absorption-per-ppm-m"),
    ],
)
def test_what_cannot_give_amounts_is_refused(tmp_path, heading, factor, quantity):
    with pytest.raises(InputError, match=r"gas\.csv .* Set its 'quantity'"):
        read(tmp_path, heading, factor * LINE, quantity)


@pytest.mark.parametrize(("level", "slope", "noise"), [(0, 0, 0), (0.14, 0, 0), (0.1, 0.1, 0.002)])
@pytest.mark.parametrize("centre", [1000, 1290])
def test_a_cells_baseline_is_not_gas(level, slope, noise, centre):
    gas = 0.3 * np.exp(-(((CM1 - centre) / 30) ** 2))
    errors = noise * np.random.default_rng(0).standard_normal(len(CM1))
    measured = gas + errors + level + slope * (CM1 - 800) / 500
    found = without_baseline(CM1, measured, Bands(20, np.linspace(860, 1240, 20), "cm-1"))
    np.testing.assert_allclose(found, gas + errors, atol=1e-3)
