"""Constraints and given filters, as the config states them."""

import numpy as np
import pytest

from svmbands.config.settings import GivenFilterSettings
from svmbands.core.bands import Bands, gaussian
from svmbands.core.sensor_errors import SensorRequirements
from svmbands.errors import InputError
from svmbands.report.order import Order
from svmbands.study.given_filters import GivenFilter, on_bands, read_filter
from svmbands.study.load import load_study
from tests.config.test_config import mistakes_of
from tests.gas.field import bump
from tests.workflow.helpers import save_config, save_envi

NM = np.arange(400.0, 1001, 10)


@pytest.fixture
def scene(tmp_path):
    """Band 41, at 800 nm, is marked bad."""
    save_envi(tmp_path / "cube.hdr", np.ones((4, 4, 61)), NM, "nm", bbl=list(1 * (NM != 800)))
    np.save(tmp_path / "labels.npy", np.eye(4, dtype=int) + 1)
    return {"cube": "cube.hdr", "labels": "labels.npy"}


def weights(folder, scene, entry):
    study = load_study(save_config(folder, scene=scene, filters={"given": {"mine": [entry]}}))
    filters, notices = on_bands("mine", study.filter_plan.given["mine"], study.bands, np.arange(61))
    return filters, [each.code for each in study.notices + notices]


@pytest.mark.parametrize(
    "exclude",
    [
        [1, "500-520 nm"],
        "1, 0.5 – 0.52 µm",
        ["400 NM", "500 nm to 520 nm"],
        ["20000-19230 cm-1", 1],
        ["1", "19230 cm-1 - 20000 cm^-1"],
        [1, ["495 nm", "525 nm"]],
    ],
)
def test_wavelengths_are_excluded_however_they_are_typed(tmp_path, scene, exclude):
    study = load_study(save_config(tmp_path, scene=scene, bands={"exclude": exclude}))
    assert study.excluded == [1, 11, 12, 13]


@pytest.mark.parametrize(
    ("bands", "filters", "words"),
    [
        ({"include": [7], "exclude": "450-470 nm"}, {}, "band 7 (460 nm) is also in bands.exclude"),
        ({"include": [970]}, {}, "add its unit, as in '970 nm'"),
        ({"include": "2 um"}, {}, "bands.include: no band lies at 2000 nm"),
        ({"include": "800 nm"}, {}, "41 (800 nm) are marked bad"),
        ({"exclude": "500-520 um"}, {}, "holds none of the 61 bands"),
        ({"exclude": "1,340-1,450 nm"}, {}, "should list band numbers"),
        ({"include": [1, 2, 3], "keep": 2}, {}, "bands.keep: 2 is fewer than the 3"),
        ({"include": [7, 8], "spacing": "20 nm"}, {}, "7, 8 (460, 470 nm) lie closer than"),
        ({"shared": 5, "spacing": "0.2 um"}, {}, "bands.shared: 5 cannot lie"),
        ({"include": 11, "spacing": 200}, {"design": 4}, "room for 3 beside bands.include"),
        ({"include": 1}, {"design": 2, "width": [50, 90]}, "centred on band(s) 1 (400 nm)"),
        ({}, {"design": 2, "width": ["1 nm", "5 nm"]}, "nothing narrower than 10 nm"),
        ({}, {"design": 2, "width": "300-400 nm"}, "would lean on a gap"),
        ({}, {"design": 2, "width": [50, 20]}, "Give the least width first"),
        ({}, {"design": 41}, "from 1 to 40"),
        ({}, {"width": [20, 50]}, "Add filters.design"),
        ({}, {"tolerance": "2 um"}, "Check its unit"),
        ({}, {"given": {"mine": {"band": 3}}, "use": "Mine2"}, "Did you mean 'mine'?"),
        ({}, {"given": {"a": {"band": 41}}}, "a bad or excluded one"),
        ({}, {"given": {"a": [{"band": 3}, {"centre": 421}]}}, "the same as filter 1"),
        ({}, {"given": {"a": {"band": 3, "width": 20}}}, "should have a 'centre' and 'width'"),
        ({}, {"given": {"a": {"center": 600}}}, "Did you mean 'centre'?"),
        ({}, {"given": {"a": {"centre": 600, "width": 3}}}, "nothing narrower than 10 nm"),
        ({}, {"given": {"a": {"centre": 800, "width": 20}}}, "44 % of its light in a gap"),
        ({}, {"given": {"a": {"centre": 1000, "width": 60}}}, "beyond the 61 bands"),
        ({}, {"given": {"a": {"centre": "0.6 um", "width": 0.03}}}, "has none. Add it"),
        ({}, {"given": {"a": {"file": "none.csv"}}}, "filters.given.a: none.csv"),
    ],
)
def test_what_cannot_hold_is_refused_with_its_cause(tmp_path, scene, bands, filters, words):
    message = mistakes_of(tmp_path, scene=scene, bands=bands, filters=filters)
    assert words in message
    assert "has a mistake" in message


def test_a_wavelength_needs_an_axis_to_lie_on(tmp_path, scene):
    np.save(tmp_path / "cube.npy", np.ones((4, 4, 9)))
    message = mistakes_of(tmp_path, scene=scene | {"cube": "cube.npy"}, bands={"spacing": "9 nm"})
    assert "bands.spacing: 9 nm cannot be placed" in message


@pytest.mark.parametrize(
    ("heading", "across", "up"),
    [
        ("nm,transmission", lambda nm: nm, lambda t: t),
        ("Wavelength (µm),%T", lambda nm: nm / 1000, lambda t: 90 * t),
        ("cm-1,optical density", lambda nm: 1e7 / nm, lambda t: -np.log10(t + 1e-7)),
    ],
)
def test_a_measured_curve_equals_its_gaussian(tmp_path, scene, heading, across, up):
    fine = np.arange(300.0, 1200)
    rows = np.column_stack([across(fine), up(bump(fine, 604, 50))])
    np.savetxt(tmp_path / "c.csv", rows, delimiter=",", header=heading, encoding="utf-8")
    expected = bump(NM, 604, 50) / bump(NM, 604, 50).sum()
    for entry in ({"file": "c.csv"}, {"centre": "0.604 um", "width": "50 nm"}):
        filters, codes = weights(tmp_path, scene, entry)
        np.testing.assert_allclose(filters.matrix(61)[0], expected, atol=0.002)
        np.testing.assert_allclose([*filters.centres, *filters.widths], [604, 50], atol=0.1)
        assert codes == []


def test_a_filter_that_is_cut_short_is_refused(tmp_path, scene):
    (tmp_path / "c.csv").write_text("nm,transmission\n500,0\n520,1\n600,1\n")
    with pytest.raises(InputError, match="Give the whole curve"):
        weights(tmp_path, scene, {"file": "c.csv"})
    assert weights(tmp_path, scene, {"centre": 960, "width": 70})[1] == ["filter-cut"]


@pytest.mark.parametrize(
    ("heading", "factor"),
    [("OD", 1), ("Transmission (OD)", 1), ("Blocking, O.D.", -1), ("T (dB)", -10)],
)
def test_a_curve_in_optical_density_is_the_same_filter(tmp_path, scene, heading, factor):
    nm = np.arange(500, 720.0)
    density = -np.log10(0.9 * np.exp(-4 * np.log(2) * ((nm - 604) / 50) ** 2) + 1e-5)
    np.savetxt(
        tmp_path / "c.csv",
        np.c_[nm, factor * density],
        delimiter=";",
        header=f"nm;{heading}",
        comments="",
    )
    filters = weights(tmp_path, scene, {"file": "c.csv"})[0]
    np.testing.assert_allclose([*filters.centres, *filters.widths], [604, 50], atol=0.2)


def test_a_measured_curve_allows_for_the_bands_own_width():
    nm, fine = np.arange(900, 1100, 2.0), np.arange(940, 1040, 0.1)
    bands, curve = Bands(100, nm, "nm", np.full(100, 8.0)), gaussian(fine, 990, 10)
    measured = on_bands("", [GivenFilter(990, 10, None, fine, curve)], bands, np.arange(100))[0]
    acting = measured.matrix(100)[0] @ gaussian(fine, nm[:, None], 8)
    np.testing.assert_allclose(acting / acting.max(), curve, atol=0.02)


def test_a_makers_centre_lies_midway_between_the_edges_in_wavelength(tmp_path):
    bands = Bands(26, np.arange(760, 1261, 20.0), "cm-1")
    given = read_filter(GivenFilterSettings(centre="10 um", width="2 um"), bands, tmp_path)
    filters = on_bands("", [given], bands, np.arange(26))[0]
    (row,) = Order(filters, [0], [], SensorRequirements(1, 1, 1, 1)).rows(bands)
    edges = [row[f"{key}_nm"] for key in ("low_edge", "centre", "high_edge")]
    assert edges == pytest.approx([9000, 10_000, 11_000])
