"""Calibration and the steps of `preprocess`, against closed forms."""

import numpy as np
import pytest
from scipy.signal import savgol_filter

from svmbands.config.steps import preprocess_steps
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.errors import InputError
from svmbands.files.images import as_reflectance
from svmbands.io.cube import open_cubes
from svmbands.preprocess.calibration import reflectance
from svmbands.preprocess.spectral import fit_steps
from tests.workflow.helpers import save_envi

AXIS = np.arange(30.0)


def after(plan, spectra, positions=AXIS, used=slice(None)):
    bands = Bands(len(positions), positions)
    return fit_steps(
        preprocess_steps(plan), spectra[:, used], bands, np.arange(len(positions))[used]
    )[1]


@pytest.mark.parametrize("reference_rows", [1, 3, 6, 9])
def test_references_give_back_the_reflectance_but_where_white_is_not_above_dark(reference_rows):
    rng = np.random.default_rng(0)
    truth, is_frame = rng.random((6, 5, 4)), reference_rows == 6
    dark, gain = rng.uniform(1, 2, (2, 6 if is_frame else 1, 5, 4))
    gain[:, 2, 1], gain[:, 3, 0] = 0, -1
    white, black = (np.broadcast_to(each, (reference_rows, 5, 4)) for each in (dark + gain, dark))
    image = reflectance(*map(Image.of, (dark + gain * truth, white, black)), lambda: 2.0)
    truth[:, 2, 1] = truth[:, 3, 0] = np.nan
    np.testing.assert_allclose(np.vstack([image.read(slice(0, 2)), image.read(slice(2, 6))]), truth)


def test_absorbance_is_finite_at_zero():
    values = after("absorbance", np.array([[1.0], [0.1], [0.01], [0], [-0.01]]) + 0 * AXIS)[:, 0]
    np.testing.assert_allclose(values[:3], [0, 1, 2], atol=1e-12)
    assert 3 < values[3] == values[4] < 4


@pytest.mark.parametrize("step", ["snv", "msc"])
def test_scatter_correction_undoes_any_gain_and_offset(step):
    rng, shape = np.random.default_rng(0), np.sin(AXIS / 4)
    spectra = rng.uniform(0.5, 2, (8, 1)) * shape + rng.normal(0, 1, (8, 1))
    wanted = spectra.mean(axis=0) if step == "msc" else (shape - shape.mean()) / shape.std()
    np.testing.assert_allclose(after(step, spectra), np.tile(wanted, (8, 1)), atol=1e-12)


@pytest.mark.parametrize("positions", [AXIS, AXIS[::-1]], ids=["rising", "falling"])
@pytest.mark.parametrize(
    ("step", "exact"),
    [
        ({"smooth": 7}, lambda x: x**2),
        ({"derivative": 1, "window": 5}, lambda x: 2 * x),
        ({"derivative": 2}, lambda x: 2 + 0 * x),
    ],
)
def test_windows_are_exact_for_a_parabola_and_do_not_reach_across_a_gap(positions, step, exact):
    used = np.r_[0:4, 6:30]
    spectra = positions[None] ** 2
    np.testing.assert_allclose(
        after(step, spectra, positions, used)[0], exact(positions[used]), atol=1e-8
    )


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (["snv", "absorbance"], "before snv"),
        ([{"smooth": 10}], "odd number"),
        ([{"derivative": 3}], "1 or 2"),
        ([{"smooth": "wide"}], "whole numbers"),
        (["detrend"], "absorbance, snv, msc"),
        ([{"window": 11}], "absorbance, snv, msc"),
    ],
)
def test_a_bad_step_is_explained(plan, words):
    with pytest.raises(ValueError, match=words):
        preprocess_steps(plan)


def lost_counts(folder, counts, white, bands):
    """The raw counts that calibration takes for saturated."""
    for name, values in (("cube", counts), ("white", white)):
        save_envi(folder / f"{name}.hdr", values.astype("u2"), AXIS[1:4], "nm")
    cube, reference = (open_cubes(folder / f"{name}.hdr")[0] for name in ("cube", "white"))
    image = as_reflectance(cube, np.array(bands), reference, None)
    values = np.vstack([image.read(slice(row, row + 1)) for row in range(len(counts))])
    return counts[..., bands][np.isnan(values)].tolist()


@pytest.mark.parametrize("bands", [[0, 1, 2], [0]])
@pytest.mark.parametrize(
    ("brightest", "white", "lost"),
    [(900, 1000, [1023]), (900, 30_000, []), (2000, 1000, []), (4095, 4000, [4095])],
)
def test_only_the_highest_count_of_a_whole_capture_is_a_ceiling(
    tmp_path, bands, brightest, white, lost
):
    counts = np.random.default_rng(0).integers(300, 800, (4, 5, 3))
    counts[0, 0, 0], counts[3, 1, 2] = 1023, brightest
    expected = [count for count in lost if count in counts[..., bands]]
    assert lost_counts(tmp_path, counts, np.full((1, 5, 3), white), bands) == expected


def test_a_saturated_white_reference_gives_no_data(tmp_path):
    counts, white = np.array([[[2000, 2100, 2200]]]), np.array([[[4095, 4000, 4000]]])
    assert lost_counts(tmp_path, counts, white, [0, 1, 2]) == [2000]


UNEVEN = {
    "2 nm, then 10 nm": np.r_[400:600:2.0, 600:900:10],
    "10 nm, then 2 nm": np.r_[400:700:10.0, 700:900:2],
    "even wavenumbers in µm": 1e4 / np.linspace(4000, 400, 901),
}


@pytest.mark.parametrize("positions", UNEVEN.values(), ids=UNEVEN)
@pytest.mark.parametrize("order", [0, 1, 2])
def test_a_change_of_spacing_is_no_gap(positions, order):
    spectra = np.random.default_rng(0).standard_normal((3, len(positions)))
    step = {"derivative": order} if order else {"smooth": 11}
    exact = savgol_filter(spectra, 11, 2, order)
    np.testing.assert_allclose(after(step, spectra, positions), exact, atol=1e-12)


@pytest.mark.parametrize(("order", "exact"), [(1, 3), (2, 2)])
@pytest.mark.parametrize("apart", [[20], [20, 21], [29]])
def test_bands_without_neighbours_have_a_derivative_too(order, exact, apart):
    spectra = 3 * AXIS[None] + (order == 2) * AXIS**2
    values = after({"derivative": order}, spectra, used=np.r_[0:12, apart])
    np.testing.assert_allclose(values, exact, atol=1e-8)


def test_a_derivative_of_too_few_bands_is_refused():
    with pytest.raises(InputError, match="needs 3 bands, and 2 hold data"):
        after({"derivative": 2}, AXIS[None], used=[3, 9])
