"""Calibration and the steps of `preprocess`, against closed forms."""

import numpy as np
import pytest

from svmbands.config.steps import preprocess_steps
from svmbands.core.bands import Bands
from svmbands.core.image import Image
from svmbands.preprocess.calibration import reflectance
from svmbands.preprocess.spectral import fit_steps

AXIS = np.arange(30.0)


def after(plan, spectra, positions=AXIS, used=slice(None)):
    bands = Bands(len(positions), positions)
    return fit_steps(preprocess_steps(plan), spectra[:, used], bands, np.arange(30)[used])[1]


@pytest.mark.parametrize("reference_rows", [1, 3, 6, 9])
def test_references_give_back_the_reflectance_but_where_white_is_not_above_dark(reference_rows):
    rng = np.random.default_rng(0)
    truth, is_frame = rng.random((6, 5, 4)), reference_rows == 6
    dark, gain = rng.uniform(1, 2, (2, 6 if is_frame else 1, 5, 4))
    gain[:, 2, 1], gain[:, 3, 0] = 0, -1
    white, black = (np.broadcast_to(each, (reference_rows, 5, 4)) for each in (dark + gain, dark))
    image = reflectance(*map(Image.of, (dark + gain * truth, white, black)))
    truth[:, 2, 1] = truth[:, 3, 0] = np.nan
    np.testing.assert_allclose(np.vstack([image.read(slice(0, 2)), image.read(slice(2, 6))]), truth)


def test_counts_at_a_twelve_bit_ceiling_are_no_data():
    white, cube = np.array([[[4095.0, 4000, 4000]]]), np.array([[[2000.0, 4095, 2000]]])
    values = reflectance(Image.of(cube), Image.of(white), None).read(slice(0, 1))
    np.testing.assert_array_equal(values.ravel(), [np.nan, np.nan, 0.5])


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
