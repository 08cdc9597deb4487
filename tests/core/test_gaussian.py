"""Background statistics, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy import linalg, stats
from scipy.spatial.distance import mahalanobis

from svmbands.core.gaussian import Gaussian
from svmbands.storage.work import load, save


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def covariance_of(rng, n_bands=6):
    """Its bands differ in scale by up to a thousand times."""
    root = rng.standard_normal((n_bands, 2 * n_bands)) * 10 ** rng.uniform(-2, 1, (n_bands, 1))
    return root @ root.T


def test_distance_and_density_are_scipys(rng):
    covariance, mean, spectra = covariance_of(rng), rng.random(6), rng.standard_normal((5, 6))
    model = Gaussian(covariance, mean)
    distances = [mahalanobis(each, mean, np.linalg.inv(covariance)) for each in spectra]
    np.testing.assert_allclose(np.sqrt(model.squared_distance(spectra)), distances)
    densities = stats.multivariate_normal(mean, covariance).logpdf(spectra)
    np.testing.assert_allclose(model.log_density(spectra) - 3 * np.log(2 * np.pi), densities)


@pytest.mark.parametrize("n_nulls", [0, 2])
def test_the_matched_filter_is_the_closed_form_at_unit_variance(rng, n_nulls):
    covariance = covariance_of(rng)
    targets, nulls = rng.standard_normal((3, 6)), rng.standard_normal((n_nulls, 6))
    exact = np.linalg.solve(covariance + nulls.T @ nulls, targets.T)
    exact /= np.sqrt(np.diag(exact.T @ covariance @ exact))
    model = Gaussian(covariance)
    np.testing.assert_allclose(model.matched_filter(targets, nulls), exact, rtol=1e-6)
    np.testing.assert_allclose(model.matched_filter(targets[1], nulls), exact[:, 1], rtol=1e-6)


def test_a_filter_reads_its_targets_signal_to_clutter_ratio(rng):
    model, target = Gaussian(covariance_of(rng)), rng.standard_normal(6)
    assert target @ model.matched_filter(target) == pytest.approx(model.signal_to_clutter(target))
    assert not model.matched_filter(0 * target, nulls=target[None]).any()


def test_principal_axes_solve_the_generalised_eigenproblem(rng):
    covariance = covariance_of(rng)
    moment = covariance + np.outer(*[covariance[0]] * 2)
    axes = Gaussian(covariance).principal_axes(moment)
    np.testing.assert_allclose(axes.variances, linalg.eigvalsh(moment, covariance))
    np.testing.assert_allclose(axes.moment(axes.variances), moment, atol=1e-9)
    np.testing.assert_allclose(axes.filters.T @ axes.spectra, np.eye(6), atol=1e-9)


def test_an_object_whose_cached_property_was_read_can_be_stored_and_loaded(tmp_path):
    model = Gaussian(np.diag([4.0, 9.0]))
    assert model.unexplained_spread == pytest.approx([2, 3])
    save(tmp_path / "work.h5", [model])
    (again,) = load(tmp_path / "work.h5")
    assert again.unexplained_spread == pytest.approx([2, 3])
