"""The searches and the cross-validation serve an objective that has no classes."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from svmbands.preprocess.scaling import Scaling
from svmbands.selection.bands.choice import choose_bands
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.base import Criterion
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.families.base import Family
from svmbands.selection.features import FeatureSets, band_by_band
from svmbands.selection.metrics import Rmse
from svmbands.selection.objective import Objective
from svmbands.selection.search_data import SearchData
from svmbands.selection.training_set import TrainingSet


@dataclass(frozen=True)
class LeastSquares(Family):
    def fit(self, X, y, only=None, group=None):
        return [LinearRegression().fit(X, y)]


class Residuals(Criterion):
    def __init__(self, pixels, effort):
        self.sample = SearchData.of(pixels, effort)

    def loss(self, bands):
        X, y = self.sample.standardized.X[:, bands], self.sample.standardized.y
        return 1 - LinearRegression().fit(X, y).score(X, y)

    def losses_with_each_band(self, bands):
        return np.array(
            [self.loss([*bands, band]) for band in range(len(self.sample.distinct_bands))]
        )

    def score(self, count):
        return self

    def best_columns(self, count):
        return self.moves(count).forward([])


@dataclass(frozen=True)
class Explained(Objective):
    metric: Rmse
    families = full_families = (LeastSquares(),)
    baselines = MappingProxyType({})
    is_closed_form = True
    criterion = Residuals

    def families_to_try(self, full, full_is_best):
        return [full]


def test_planted_bands_of_a_quantity_are_found_and_scored_by_r_squared():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((900, 8))
    y = 2 * X[:, 1] - X[:, 6] + 0.5 * rng.standard_normal(900)
    objective = Explained(Rmse.of(y))
    terciles = np.argsort(np.argsort(y)) // 300
    training = TrainingSet.shuffled(X, y, None, np.arange(900), 0, terciles)
    features = FeatureSets([band_by_band(Scaling("none"))])
    cv = CrossValidation(training, objective, BandSearch, features, seed=0)
    assert choose_bands(cv, None).support.tolist() == [1, 6]
    assert 1 - (1 - cv.nested(2).score) ** 2 == pytest.approx(5 / 5.25, abs=0.01)
