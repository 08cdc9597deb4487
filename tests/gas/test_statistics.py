"""The statistics that every frame needs, against their definitions."""

import numpy as np
import pytest

from svmbands.gas.detection import clutter
from svmbands.gas.detection.clear import sample_size, sampled_cubes
from svmbands.gas.frames.drift import Drift


@pytest.mark.parametrize("step", [1, 3])
@pytest.mark.parametrize("level", [0, 1e6])
def test_a_planted_drift_is_removed_despite_faulty_elements(step, level):
    rng = np.random.default_rng(0)
    reference, terms = level + rng.random((30, 41, 3)), rng.uniform(-0.01, 0.01, (4, 3))
    rows, columns = np.indices((30, 41))[..., None]
    rows = step * rows
    frame = reference + terms[0] + terms[1] * reference + terms[2] * rows + terms[3] * columns
    frame[5, 7, 0] = frame[20, 2, 2] = 1e9
    drift = Drift.fit(frame, reference, np.ones((30, 41), bool), step)
    np.testing.assert_allclose(drift.terms[1:], terms[1:], atol=1e-7)
    residual = drift.remove(frame[21:], reference[21:], 21 * step, step)
    np.testing.assert_allclose(residual, 0, atol=1e-6)


def test_a_blank_reference_and_a_single_row_get_no_gain_and_no_tilt():
    frame = np.tile(2 + 0.5 * np.arange(50.0)[:, None], (1, 1, 2))
    drift = Drift.fit(frame, 0 * frame, np.ones((1, 50), bool))
    np.testing.assert_allclose(drift.terms[:, 0], [2, 0, 0, 0.5], atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_covariance_clips_at_five_times_the_98th_percentile(seed):
    residuals = np.random.default_rng(seed).standard_t([1, 2, 30], (400, 3))
    limit = 5 * np.quantile(np.abs(residuals), 0.98, axis=0, method="nearest")
    clipped = residuals.clip(-limit, limit)
    np.testing.assert_allclose(clutter.covariance(residuals), clipped.T @ clipped / 400, rtol=1e-4)


@pytest.mark.parametrize("n_cubes", [6, 600, 5000, 100_000])
def test_plume_free_samples_stay_bounded_and_cover_both_sides(n_cubes):
    is_test = np.arange(n_cubes) == 3
    sampled = np.array(sampled_cubes(is_test.tolist(), n_cubes))
    assert sampled.sum() * sample_size(20, n_cubes) <= 301_000
    assert sampled[is_test].any()
    assert sampled[~is_test].any()
    assert sampled.all() == (n_cubes <= 600)
