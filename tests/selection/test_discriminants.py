"""LDA, PLS-DA and the discriminant score, against scikit-learn, closed forms and planted truth."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from svmbands import BandSelector
from svmbands.selection.criteria.discriminant_score import DiscriminantScore, is_collinear
from svmbands.selection.families.discriminants import LdaFamily, PlsFamily
from svmbands.selection.training_set import TrainingSet
from tests.laboratory import collinear


def blobs(n_samples, n_bands, n_classes):
    rng, y = np.random.default_rng(0), np.arange(n_samples) % n_classes
    X = rng.standard_normal((n_samples, n_bands)) + rng.standard_normal((n_classes, n_bands))[y]
    return X @ rng.standard_normal((n_bands, n_bands)), y


@pytest.mark.parametrize("shape", [(90, 8), (24, 60)])
def test_lda_equals_scikit_learns(shape):
    X, y = blobs(*shape, 3)
    for ours in LdaFamily().fit(X, y):
        theirs = LinearDiscriminantAnalysis("lsqr", ours.shrinkage).fit(X, y).decision_function(X)
        gaps = theirs[:, [1, 2, 2]] - theirs[:, [0, 0, 1]]
        np.testing.assert_allclose(ours.scores(X), gaps, atol=1e-5 * np.abs(gaps).max())


@pytest.mark.parametrize("n_classes", [2, 3])
def test_pls_da_equals_a_pipeline_of_pls_and_lda(n_classes):
    X, y = blobs(90, 20, n_classes)
    new = X + 5 * np.random.default_rng(1).standard_normal(X.shape)
    for ours in PlsFamily().fit(X, y)[:5]:
        pls = PLSRegression(ours.components, scale=False, tol=1e-12).fit(X, np.eye(n_classes)[y])
        theirs = LinearDiscriminantAnalysis().fit(pls.transform(X), y).predict(pls.transform(new))
        assert (ours.predict(new) != theirs).sum() <= 1


@pytest.mark.parametrize("family", [LdaFamily(), PlsFamily()])
def test_classes_without_a_spread_or_a_difference_are_fitted(family):
    y = np.arange(8) % 2
    assert all((each.predict(np.eye(3)[y]) == y).all() for each in family.fit(np.eye(3)[y], y))
    assert all(np.isfinite(each.coefficients).all() for each in family.fit(np.ones((8, 3)), y))


def test_the_score_is_the_sum_over_mahalanobis_distances():
    X, y = blobs(60, 7, 3)
    score, means = DiscriminantScore(X, y, (0.01,)), np.array([X[y == c].mean(0) for c in range(3)])
    covariance = (X - means[y]).T @ (X - means[y]) / 57 + 0.01 * np.eye(7)
    for band in (0, 3, 6):
        bands = [1, 4, band]
        gaps = (means[[0, 0, 1]] - means[[1, 2, 2]])[:, bands]
        squares = np.diag(gaps @ np.linalg.solve(covariance[np.ix_(bands, bands)], gaps.T))
        assert score.loss(bands) == pytest.approx((1 / (squares + 4)).sum())
        assert score.losses_with_each_band([1, 4])[band] == pytest.approx(score.loss(bands))


def test_only_spectra_with_little_noise_count_as_collinear():
    X, y, groups = collinear(60)
    noisy = np.random.default_rng(0).standard_normal(X.shape) + 2 * np.eye(40)[y]
    assert is_collinear(TrainingSet(X, y, groups, groups, y))
    assert not is_collinear(TrainingSet(noisy, y, groups, groups, y))


@pytest.mark.parametrize("seed", range(3))
def test_peaks_a_hundredth_of_the_baselines_are_found(seed):
    (X, y, _), (new, truth, _) = collinear(45, seed=seed), collinear(300, seed=seed + 10)
    selector = BandSelector(4, random_state=seed).fit(X, y)
    model = LinearDiscriminantAnalysis().fit(selector.transform(X), y)
    assert model.score(selector.transform(new), truth) > 0.97
