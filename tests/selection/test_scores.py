"""The compiled scores, against plain fits."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import multivariate_normal

from svmbands.selection.criteria.gaussian_score import LOSS_FLOOR, GaussianScore
from svmbands.selection.criteria.linear_score import LinearScore


@pytest.mark.parametrize("seed", range(4))
def test_the_linear_score_is_the_least_squared_hinge_loss(seed):
    rng = np.random.default_rng(seed)
    y, weights = np.arange(200) % 2, rng.uniform(0.5, 2, 200)
    X = rng.standard_normal((200, 6)) + seed * y[:, None] * rng.random(6)
    score = LinearScore(X, y, weights)
    for bands in ([], [4], [0, 2, 5]):
        design = np.column_stack([X[:, bands], np.ones(200)]) * (2 * y - 1)[:, None]

        def loss(w, design=design):
            return weights @ np.maximum(1 - design @ w, 0) ** 2 + 0.1 * w @ w

        least = minimize(loss, np.zeros(len(bands) + 1)).fun
        assert score.loss(bands) == pytest.approx(least, rel=1e-4)


def test_the_screen_equals_gaussian_classes_fitted_to_each_set():
    rng = np.random.default_rng(0)
    y, folds = np.arange(120) % 3, np.arange(120) // 60
    X = rng.standard_normal((120, 5)) + rng.standard_normal((3, 5))[y]
    screened = GaussianScore(X, y, np.ones(120), folds).losses_with_each_band([3, 1])
    for band in (0, 2, 4):
        in_bands, loss = X[:, [3, 1, band]], 0
        for held in (folds == 0, folds == 1):
            members = [in_bands[~held & (y == label)] for label in range(3)]
            scatters = [20 * np.cov(each.T, bias=True) for each in members]
            shrunk = [(each + sum(scatters) / 2) / 50 + 0.005 * np.eye(3) for each in scatters]
            models = [
                multivariate_normal(each.mean(axis=0), covariance)
                for each, covariance in zip(members, shrunk, strict=True)
            ]
            beliefs = softmax([model.logpdf(in_bands[held]) for model in models], axis=0)
            loss -= np.log(beliefs[y[held], np.arange(60)] + LOSS_FLOOR).sum()
        assert screened[band] == pytest.approx(loss, rel=1e-4)
