"""Radiative transfer, matched filters and limits, against closed forms and Spectral Python."""

from itertools import combinations

import numpy as np
import pytest
import spectral
from scipy import linalg, stats

from svmbands.core.bands import Bands
from svmbands.core.gaussian import Gaussian
from svmbands.core.pixels import BackgroundSample
from svmbands.gas.detection.matched import MatchedFilters, Targets
from svmbands.gas.frames.alone import column_means, ground_covariance
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.limits import ScoredSample, alarm_threshold, detection_limit
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.gas.selection.detection_score import DetectionScore
from tests.gas import field

CENTRES = np.linspace(850, 1200, 8)
BANDS = Bands(8, CENTRES, "cm-1")


def absorber(values, positions=field.GRID, bands=BANDS):
    return Absorber.resampled("gas", positions, values, bands, quantitative=True)


def clutter(seed, n_pixels=40_000, n_bands=6):
    """Correlated Gaussian pixels, their covariance and a signature."""
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((n_bands, n_bands)) + 2 * np.eye(n_bands)
    return rng.standard_normal((n_pixels, n_bands)) @ root, root.T @ root, rng.random(n_bands)


def scored(pixels, covariance, signature, two_sided):
    places = np.zeros(len(pixels), dtype=int)
    sample = BackgroundSample(0, pixels, pixels + 100, places, places, places > 0, covariance)
    targets = Targets.plain(signature[None], two_sided)
    return [ScoredSample.fit(sample, targets, RadianceModel.unknown(len(signature)))]


def test_a_grey_gas_follows_beers_law():
    amounts = np.array([0.01, 3, 700, 4000])
    depths = absorber(np.full(600, 1e-3), np.linspace(600, 1400, 600)).depth(amounts)
    np.testing.assert_allclose(depths, np.outer(1e-3 * amounts, np.ones(8)), rtol=1e-6)


def test_narrow_lines_saturate_since_transmittance_is_what_is_averaged():
    positions = np.arange(600, 1400, 0.1)
    comb = absorber(1.0 * (np.arange(len(positions)) % 10 == 0), positions)
    for amount in (0.01, 1, 50):
        np.testing.assert_allclose(np.exp(-comb.depth(amount)), 0.9 + 0.1 * np.exp(-amount), 1e-3)


@pytest.mark.parametrize("fwhm", [None, 12, 70])
def test_a_line_is_spread_by_each_bands_own_width(fwhm):
    bands = Bands(8, CENTRES, "cm-1", fwhm and np.full(8, fwhm))
    width = np.hypot(20, fwhm or 50)
    expected = 20 / width * field.bump(CENTRES, 1010, width)
    line = absorber(field.bump(field.GRID, 1010, 20), bands=bands)
    np.testing.assert_allclose(line.thin, expected, atol=3e-3)


@pytest.mark.parametrize("contrast", [8, -15])
@pytest.mark.parametrize("unit", [1e-6, 40])
def test_a_thermal_plume_matches_radiative_transfer_in_any_unit_and_is_measured(contrast, unit):
    gas, light = (
        absorber(field.absorption("methanol")),
        RadianceModel.of(BANDS, contrast, logarithms=True),
    )
    air, usual = (unit * field.planck(kelvin, CENTRES) for kelvin in (293, 293 + contrast))
    amounts = np.array([5.0, 200, 1500])
    behind, through = (
        unit * field.planck(293 + 0.7 * contrast, CENTRES),
        np.exp(-gas.depth(amounts)),
    )
    seen = through * behind + (1 - through) * air
    change = light.change(gas.depth(amounts), behind, usual)
    np.testing.assert_allclose(change, seen - behind, rtol=1e-4, atol=1e-12 * unit)
    measured = light.amounts(gas, change @ gas.thin, gas.thin, seen, usual)
    np.testing.assert_allclose(measured, amounts, rtol=0.01)
    assert np.isnan(light.amounts(gas, np.ones(1), gas.thin, air[None], usual)).all()


@pytest.mark.parametrize("seed", range(3))
def test_in_gaussian_clutter_scores_are_the_classical_matched_filters(seed):
    pixels, covariance, signature = clutter(seed)
    filters = MatchedFilters.fit(
        pixels, Gaussian(covariance), Targets.plain(signature[None], False)
    )
    theirs = spectral.matched_filter(
        pixels[None], signature, spectral.GaussianStats(0 * signature, covariance)
    )
    assert np.corrcoef(filters.scores(pixels)[:, 0], theirs.ravel())[0, 1] > 0.998


@pytest.mark.parametrize("two_sided", [False, True])
def test_plume_free_scores_are_standard_normal(two_sided):
    pixels, covariance, signature = clutter(3)
    (sample,) = scored(pixels, covariance, signature, two_sided)
    assert stats.kstest(sample.filters.scores(pixels)[:, 0], "norm").statistic < 0.01


@pytest.mark.parametrize("rate", [1e-2, 1e-3, 1e-6])
@pytest.mark.parametrize("two_sided", [False, True])
def test_the_limit_in_gaussian_clutter_has_its_closed_form(rate, two_sided):
    pixels, covariance, signature = clutter(4, 150_000)
    samples = scored(pixels, covariance, signature, two_sided)
    limit = detection_limit(samples, 0, signature, alarm_threshold(samples, rate))
    sigmas = stats.norm.isf(rate / (1 + two_sided)) + stats.norm.ppf(0.9)
    noise_equivalent = (signature @ np.linalg.solve(covariance, signature)) ** -0.5
    assert limit == pytest.approx(sigmas * noise_equivalent, rel=0.06)


def test_the_threshold_holds_its_rate_in_heavy_tailed_clutter():
    pixels, covariance, signature = clutter(5, 200_000)
    pixels /= np.sqrt(np.random.default_rng(0).chisquare(3, (len(pixels), 1)) / 3)
    samples = scored(pixels[::2], 3 * covariance, signature, False)
    alarms = samples[0].filters.scores(pixels[1::2]) > alarm_threshold(samples, 2e-3)
    assert alarms.mean() == pytest.approx(2e-3, rel=0.3)


@pytest.mark.parametrize("power", [0, 0.25, 0.5])
def test_the_damping_follows_how_the_spread_grows_over_odd_ground(power):
    rng = np.random.default_rng(0)
    pixels = rng.standard_t(3, (20_000, 4))
    pixels[:, 0] = rng.standard_normal(20_000) * (1 + (pixels[:, 1:] ** 2).sum(1) / 4) ** power
    filters = MatchedFilters.fit(pixels, Gaussian(np.eye(4)), Targets.plain(np.eye(4)[:1]))
    assert filters.damping[0] == pytest.approx(power, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_flares_steer_neither_the_stripes_nor_the_covariance(seed):
    (pixels, covariance, _), rng = clutter(seed, 40_000), np.random.default_rng(seed)
    spread = np.sqrt(covariance.diagonal())
    pixels[rng.random(len(pixels)) < 0.01] += 100 * spread * rng.random(6)
    stripes = spread * rng.standard_normal((40, 6))
    frame = pixels.reshape(1000, 40, 6) + stripes
    found = column_means(frame, np.ones((1000, 40), dtype=bool))
    assert np.abs((found - stripes) / spread).max() < 0.15
    ratios = linalg.eigvalsh(ground_covariance((frame - found).reshape(-1, 6)), covariance)
    # However bright, each pixel still counts as about ten ordinary ones along its direction.
    np.testing.assert_allclose(ratios, 1, atol=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_the_screen_of_each_further_band_is_exact(seed):
    covariance, signatures = clutter(seed, 1)[1], np.random.default_rng(seed).random((3, 6))
    score = DetectionScore(signatures, covariance, 3.1)
    for bands in ([], *map(list, combinations(range(4), 2))):
        exact = [score.loss([*bands, band]) for band in (4, 5)]
        np.testing.assert_allclose(score.losses_with_each_band(bands)[4:], exact, rtol=1e-8)
