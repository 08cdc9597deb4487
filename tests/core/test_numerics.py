"""The quick forms of everyday steps, against NumPy's and SciPy's own."""

import logging
from itertools import count

import numpy as np
import pytest
from scipy import ndimage

from svmbands.core import progress
from svmbands.core.bands import gaussian
from svmbands.core.numerics import (
    local_mean,
    median,
    neighbour_range,
    project,
    quantile,
    zero_filled,
)
from svmbands.preprocess.quality import has_data


@pytest.mark.parametrize("shape", [(1,), (2,), (7, 3), (100, 1), (501, 4), (6, 0)])
def test_quantiles_equal_numpys_and_leave_the_values_alone(shape):
    values = np.random.default_rng(0).standard_normal(shape).round(1)
    before = values.copy()
    for share in (0, 0.5, 0.75, 0.98, 1):
        expected = np.quantile(values, share, axis=0)
        np.testing.assert_allclose(quantile(values, share), expected, atol=1e-12)
    np.testing.assert_allclose(median(values), np.median(values, axis=0), atol=1e-12)
    assert np.array_equal(values, before)


@pytest.mark.parametrize("shape", [(1, 5), (2, 2), (9, 4), (6, 7, 3)])
@pytest.mark.parametrize("width", [3, 5])
def test_local_mean_equals_scipys(shape, width):
    image = np.random.default_rng(1).standard_normal(shape)
    expected = ndimage.uniform_filter(image, width, axes=(0, 1))
    np.testing.assert_allclose(local_mean(image, width), expected, atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 2), (9, 4), (6, 7, 3)])
def test_the_range_of_the_neighbours_equals_scipys(shape):
    image, ring = np.random.default_rng(1).standard_normal(shape), np.arange(9).reshape(3, 3) != 4
    extremes = ndimage.minimum_filter, ndimage.maximum_filter
    expected = [each(image, footprint=ring, axes=(0, 1)) for each in extremes]
    np.testing.assert_array_equal(neighbour_range(image), expected)


def test_a_gaussian_holds_no_denormal_number():
    values = gaussian(np.linspace(0, 30, 3001), 0, 1)
    assert values[50] == pytest.approx(0.5)
    assert values[values > 0].min() > np.finfo(float).tiny


@pytest.mark.parametrize("shape", [(4,), (0, 4), (5, 4), (3, 6, 4)])
@pytest.mark.parametrize("n_outputs", [0, 2])
def test_project_is_a_product(shape, n_outputs):
    rng = np.random.default_rng(2)
    spectra, matrix = rng.random(shape), rng.random((4, n_outputs))
    np.testing.assert_allclose(project(spectra, matrix), spectra @ matrix, strict=True)


def test_a_pixel_has_data_if_every_band_is_finite_however_large():
    huge = np.finfo(float).max
    pixels = [[huge, huge], [0, 0], [np.nan, 1], [np.inf, -np.inf], [1, np.inf]]
    assert has_data(np.array(pixels)).tolist() == [True, True, False, False, False]


def test_filling_holes_leaves_the_original_alone():
    values = np.array([1, np.nan])
    assert zero_filled(values).tolist() == [1, 0]
    assert np.isnan(values[1])


def test_only_a_slow_loop_tells_its_progress(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "svmbands")
    assert list(progress.counted("abc", "100%: cube")) == ["a", "b", "c"]
    assert not caplog.messages
    monkeypatch.setattr(progress, "monotonic", count(step=3).__next__)
    assert list(progress.counted("abcde", "100%: cube")) == list("abcde")
    assert caplog.messages == ["100%: cube 2 of 5", "100%: cube 4 of 5"]
